//! What becomes of each request that the browser has paused.

use base64::{Engine, prelude::BASE64_STANDARD};

use super::TabState;
use crate::target::page::{
    browser::cdp::{AuthResponse, Command, NameAndValue, Request},
    guard::OutgoingRequest,
};

impl TabState {
    /// A blocked request is not left paused, since the browser would send it if auic were killed.
    pub(super) fn route_request(
        &mut self,
        request_id: String,
        request: &Request,
        kind: &str,
    ) -> Command {
        let pieces = request
            .post_data_entries
            .iter()
            .filter_map(|it| it.bytes.as_ref());
        let body: Vec<u8> = pieces
            .flat_map(|it| BASE64_STANDARD.decode(it))
            .flatten()
            .collect();
        let body = String::from_utf8_lossy(&body);
        let Some(mut outgoing) = OutgoingRequest::new(&request.method, &request.url, &body) else {
            return Command::ContinueRequest { request_id };
        };
        outgoing.is_for_code = matches!(kind, "Script" | "Stylesheet" | "Font");
        let own_headers = request
            .headers
            .iter()
            .filter(|(name, _)| name.to_lowercase().starts_with("x-"));
        outgoing.headers = own_headers.map(|(_, value)| value.as_str()).collect();
        let of_the_bridge = self.traffic.answer_of_the_bridge(&outgoing);
        if of_the_bridge.is_none() && !self.traffic.blocks(&outgoing) {
            return Command::ContinueRequest { request_id };
        }
        let (content_type, body) = of_the_bridge.unwrap_or(("application/json", "{}"));
        if kind == "Document" {
            // Any other reason would put an error page in the place of the chat.
            let error_reason = "Aborted";
            return Command::FailRequest {
                request_id,
                error_reason,
            };
        }
        let origin = request.headers.get("Origin").map_or("*", String::as_str);
        let headers = [
            ("content-type", content_type),
            ("cache-control", "no-store"),
            ("access-control-allow-origin", origin),
            ("access-control-allow-credentials", "true"),
        ];
        Command::FulfillRequest {
            request_id,
            response_code: 200,
            response_headers: headers
                .map(|(name, value)| NameAndValue {
                    name,
                    value: value.into(),
                })
                .into(),
            body: BASE64_STANDARD.encode(body),
        }
    }

    /// The password is for the page's own server, and is tried once.
    pub(super) fn log_in(&mut self, request_id: String, asking_origin: &str) -> Command {
        let auth_challenge_response = match self.password.clone() {
            Some((origin, [username, password]))
                if origin == asking_origin
                    && !self.requests_given_the_password.contains(&request_id) =>
            {
                self.requests_given_the_password.push(request_id.clone());
                AuthResponse::ProvideCredentials { username, password }
            }
            _ => AuthResponse::Default,
        };
        Command::ContinueWithAuth {
            request_id,
            auth_challenge_response,
        }
    }
}
