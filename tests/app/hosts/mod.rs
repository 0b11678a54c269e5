//! What stands between the App and the world: each GitHub's host names, and Caddy.

// Elsewhere `SSL_CERT_FILE` does not replace the system's authorities.
#![cfg(target_os = "linux")]

mod caddy;
mod deployed;
mod layouts;
mod proxy;
mod relay;
