//! Leaving a page, and opening one as on a first visit.

use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use super::{login::Login, tab::Tab};
use crate::{target::page::address::Address, view::Fault};

const STORAGE: &str = "local_storage,indexeddb,service_workers,cache_storage,file_systems";
const UNTIL_PARSED: &str = "new Promise((done) => document.readyState === 'loading' ? addEventListener('DOMContentLoaded', done) : done())";

impl Tab {
    /// Gives whether the tab is empty now, and can be used again. A page may hang as it is left.
    pub(crate) fn leave(&mut self) -> bool {
        let is_blank = "location.href === 'about:blank'";
        self.call("Page.navigate", json!({"url": "about:blank"}))
            .and_then(|_| self.wait_until(|tab| Ok(tab.evaluate(is_blank)? == Some(true.into()))))
            .unwrap_or(false)
    }

    /// The tab must be empty, since a page may save something as it is left. The inner error is why it does not load.
    pub(crate) fn load(
        &mut self,
        url: &Address,
        login: &Login,
    ) -> Result<Result<(), String>, Fault> {
        let params = json!({"origin": url.origin(), "storageTypes": STORAGE});
        self.call("Storage.clearDataForOrigin", params)?;
        self.call("Network.clearBrowserCookies", json!({}))?;
        if let Err(fault) = self.call("Network.setCookies", json!({"cookies": login.cookies()})) {
            let problem = "the browser refuses a cookie of `storage`".to_owned();
            return if self.is_lost() {
                Err(fault)
            } else {
                Ok(Err(problem))
            };
        }
        let params = json!({"source": login.script()});
        let added = self.call("Page.addScriptToEvaluateOnNewDocument", params)?;

        self.watch().start_anew();
        let outcome = self.go_to(url);
        if !self.is_lost() {
            self.call("Page.removeScriptToEvaluateOnNewDocument", added)?;
        }
        self.watch().has_navigated = false;
        outcome
    }

    fn go_to(&mut self, url: &Address) -> Result<Result<(), String>, Fault> {
        let seconds = self.timeout().as_secs_f64();
        let silence = format!("its server has not answered for {seconds} s");
        let outcome = match self.call("Page.navigate", json!({"url": url.to_visit()})) {
            Err(_) if self.has_hung() => return Ok(Err(silence)),
            outcome => outcome?,
        };
        if let Some(error) = outcome["errorText"].as_str() {
            return Ok(Err(error.into()));
        }
        // The browser is heard only during a command.
        if !self.wait_until(|tab| tab.evaluate("0").map(|_| tab.watch().has_navigated))? {
            return Ok(Err(silence));
        }
        self.evaluate(UNTIL_PARSED)?;
        Ok(Ok(()))
    }

    /// The HTTP status that the page came with.
    pub(crate) fn status(&mut self) -> Result<Option<u64>, Fault> {
        let status =
            self.evaluate("performance.getEntriesByType('navigation')[0].responseStatus")?;
        Ok(status.as_ref().and_then(Json::as_u64))
    }

    /// From now on the watch knows what is still loading. That slows each request down.
    pub(crate) fn follow_loading(&mut self) -> Result<(), Fault> {
        self.call("Network.enable", json!({})).map(drop)
    }

    pub(crate) fn stop_following_loading(&mut self) -> Result<(), Fault> {
        self.call("Network.disable", json!({})).map(drop)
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
