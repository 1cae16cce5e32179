//! Leaving a page, and opening one as on a first visit.

use std::time::{Duration, Instant};

use super::{
    cdp::{Command, Interception},
    login::Login,
    script,
    tab::Tab,
};
use crate::{
    target::page::{settings::PageSettings, unavailable},
    view::Fault,
};

const STORAGE: &str = "local_storage,indexeddb,service_workers,cache_storage,file_systems";
/// The kinds of request that can be for an agent. To ask about the others would slow the load down.
const AT_THE_LOAD: [&str; 5] = ["XHR", "Fetch", "EventSource", "Ping", "Document"];
/// A page that its server has rendered shows its prompt box before its scripts have run. A script or a picture that never
/// arrives is waited for only so long.
const UNTIL_LOADED: &str = "new Promise((done) => {
    const giveUpLater = () => setTimeout(done, 2000);
    addEventListener('load', done);
    if (document.readyState === 'loading') document.addEventListener('readystatechange', giveUpLater);
    else if (document.readyState === 'interactive') giveUpLater();
    else done();
})";

impl Tab {
    /// Gives whether the tab is empty now, and can be used again. A page may hang as it is left.
    pub(crate) fn leave(&mut self) -> bool {
        for target_id in std::mem::take(&mut self.state().popups) {
            // It may have closed itself.
            let _ = self
                .connection
                .call_in(None, Command::CloseTarget { target_id });
        }
        let url = "about:blank".into();
        let is_blank = |tab: &mut Self| Ok(tab.evaluate("location.href")? == "about:blank");
        self.connection.call(Command::Navigate { url }).is_ok()
            && self.wait_until(is_blank).unwrap_or(false)
    }

    /// The tab must be empty, since a page may save something as it is left.
    pub(crate) fn load(&mut self, settings: &PageSettings, login: &Login) -> Result<(), Fault> {
        for identifier in std::mem::take(&mut self.scripts_of_the_play) {
            let _ = self.connection.call(Command::RemoveScript { identifier });
        }
        for origin in std::mem::take(&mut self.state().origins) {
            let storage_types = STORAGE;
            self.connection.call(Command::ClearStorage {
                origin,
                storage_types,
            })?;
        }
        self.connection.call(Command::ClearCookies {})?;
        match self.connection.call(Command::SetCookies {
            cookies: login.cookies(),
        }) {
            Ok(_) => {}
            Err(error) if self.is_lost() => return Err(error.into()),
            Err(_) => {
                return Err(does_not_load(
                    settings,
                    "the browser refuses a cookie of `storage`",
                ));
            }
        }
        let source = script::of_login(&login.origins);
        let run_immediately = false;
        let identifier = self.connection.call_for(
            Command::AddScript {
                source,
                run_immediately,
            },
            "identifier",
        )?;
        self.intercept(AT_THE_LOAD.map(Interception::ResourceType).into())?;

        if self.is_behind_a_server() {
            self.connection.call(Command::EnableNetwork {})?;
        }
        self.state().reset();
        let outcome = self.go_to(settings);
        if !self.is_lost() {
            // After a redirect to another site, the new process does not know the script.
            let _ = self.connection.call(Command::RemoveScript { identifier });
        }
        self.state().has_navigated = false;
        outcome
    }

    /// Loads the page again, with its storage as it is.
    pub(crate) fn reload(&mut self) -> Result<(), Fault> {
        if let Some(server) = &mut self.traffic().app_server {
            server.before_a_reload();
        }
        self.connection.call(Command::Reload {})?;
        self.wait_for_navigation()?;
        Ok(())
    }

    /// Waits for the document to which the person has gone.
    pub(crate) fn after_navigation(&mut self) -> Result<(), Fault> {
        self.traffic().guard.is_reloading = true;
        self.traffic().after_navigation();
        self.evaluate(UNTIL_LOADED)?;
        self.state().has_navigated = false;
        Ok(())
    }

    /// The HTTP status that the page came with, if that is one of an error.
    pub(crate) fn error_status(&mut self) -> Option<u64> {
        let status = self.evaluate("performance.getEntriesByType('navigation')[0].responseStatus");
        status.ok()?.as_u64().filter(|status| *status >= 400)
    }

    fn go_to(&mut self, settings: &PageSettings) -> Result<(), Fault> {
        let seconds = self.timeout().as_secs_f64();
        let silence = format!("its server has not answered for {seconds} s");
        let url = settings.url.to_visit();
        match self
            .connection
            .call_for::<Option<String>>(Command::Navigate { url }, "errorText")
        {
            Ok(None) => {}
            Ok(Some(error)) => return Err(does_not_load(settings, &error)),
            Err(_) if self.has_hung() => return Err(does_not_load(settings, &silence)),
            Err(error) => return Err(error.into()),
        }
        if !self.wait_for_navigation()? {
            return Err(does_not_load(settings, &silence));
        }
        self.evaluate(UNTIL_LOADED).map(drop)
    }

    /// Gives whether the page has navigated within the timeout. The browser's events are handled only during a command.
    fn wait_for_navigation(&mut self) -> Result<bool, Fault> {
        self.wait_until(|tab| tab.evaluate("0").map(|_| tab.state().has_navigated))
    }

    /// Gives whether it came true within the timeout.
    fn wait_until(
        &mut self,
        is_so: impl Fn(&mut Self) -> Result<bool, Fault>,
    ) -> Result<bool, Fault> {
        let deadline = Instant::now() + self.timeout();
        while !is_so(self)? {
            if Instant::now() > deadline {
                return Ok(false);
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(true)
    }
}

fn does_not_load(settings: &PageSettings, error: &str) -> Fault {
    let help = if error.contains("ERR_CERT") {
        "The browser does not trust the server's certificate. If you do, set `insecure = true` under `[targets.NAME]` in auic.toml."
    } else if error.contains("AUTH") {
        "Put the right `NAME:PASSWORD@` before the host in the page's address."
    } else if error.contains("`storage`") {
        "Each cookie needs a `name`, a `value`, and a `domain` or a `url`. Save the login anew."
    } else if error.contains("REFUSED") && settings.start.is_none() {
        "Start the app, or let auic start it: set `start` under `[targets.NAME]` in auic.toml."
    } else {
        "Check that the address opens in your own browser. `--timeout` gives a slow server more time."
    };
    unavailable(format!("{} does not load: {error}", settings.url), help)
}
