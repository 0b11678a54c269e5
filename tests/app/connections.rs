//! Clients that hang or send too much cannot keep a webhook out.

#![cfg(unix)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use serde_json::json;

use crate::harness::github::WEBHOOK_SECRET;
use crate::harness::world::World;
use crate::scenario::{precfix, world};

const MAX_DELIVERY_BYTES: usize = 25 << 20;

fn connect(world: &World, text: &str) -> TcpStream {
    let mut stream = TcpStream::connect(world.server.url.trim_start_matches("http://")).unwrap();
    stream.set_read_timeout(Some(world.launch.patience)).unwrap();
    stream.set_write_timeout(Some(world.launch.patience)).unwrap();
    stream.write_all(text.as_bytes()).unwrap();
    stream
}

fn begin_post(world: &World, path: &str, length: usize) -> TcpStream {
    connect(world, &format!("POST {path} HTTP/1.1\r\nhost: localhost\r\ncontent-length: {length}\r\n\r\n"))
}

fn status(stream: &TcpStream) -> u16 {
    let mut line = String::new();
    BufReader::new(stream).read_line(&mut line).unwrap();
    line.split(' ').nth(1).expect("an answer").parse().unwrap()
}

fn ping(world: &World, padding: usize) -> u16 {
    world.server.deliver("ping", &json!({ "zen": "z".repeat(padding) }), WEBHOOK_SECRET)
}

fn world_with_open_files(limit: usize) -> World {
    World::launched(precfix(), Duration::from_secs(120), |launch| {
        let script = launch.home.join("limited");
        let text = format!("#!/bin/sh\nulimit -n {limit}\nexec '{}' \"$@\"\n", precfix().display());
        // Written by a child, since a file that this process has open for writing cannot be run.
        let write = ["-c", "printf %s \"$0\" > \"$1\"", &text, script.to_str().unwrap()];
        assert!(std::process::Command::new("sh").args(write).status().unwrap().success());
        std::fs::set_permissions(&script, PermissionsExt::from_mode(0o755)).unwrap();
        launch.program = script;
    })
}

/// Opens connections that send only a request line. This process has few files too, so it lets go of
/// all but the latest `held`, each once the server has closed it.
fn hang(world: &World, count: usize, held: usize) -> Vec<TcpStream> {
    let mut hanging = Vec::new();
    for _ in 0..count {
        hanging.push(connect(world, "POST /webhook HTTP/1.1\r\n"));
        if hanging.len() > held {
            let ended = hanging.remove(0).read(&mut [0]).map_err(|error| error.kind());
            assert!(matches!(ended, Ok(0) | Err(std::io::ErrorKind::ConnectionReset)), "{ended:?}");
        }
    }
    hanging
}

#[test]
fn a_webhook_gets_through_while_a_thousand_connections_hang() {
    let world = world_with_open_files(1024);

    let _hanging = hang(&world, 1030, 256);

    assert_eq!(ping(&world, 0), 200);
    assert!(!world.server.log().contains("cannot accept"));
}

#[test]
fn running_out_of_files_does_not_end_the_server() {
    let world = world_with_open_files(64);

    let hanging = hang(&world, 80, 64);
    drop(hanging);

    assert_eq!(ping(&world, 0), 200);
    assert!(world.server.log().contains("cannot accept a connection"));
}

#[test]
fn stalled_bodies_hold_bounded_memory_and_ordinary_webhooks_pass() {
    let world = world();
    let body = vec![b' '; 25_000_000];
    let stall = |_| {
        let mut stream = begin_post(&world, "/webhook", body.len() + 1);
        stream.write_all(&body).unwrap();
        stream
    };
    let stalled = Vec::from_iter((0..60).map(stall));

    assert_eq!(ping(&world, 100_000), 200);
    if let Ok(facts) = std::fs::read_to_string(format!("/proc/{}/status", world.server.process.id())) {
        let peak = facts.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
        assert!(peak.parse::<u64>().unwrap() < 500 << 10, "{peak} KiB");
    }
    let finish = |mut stream: TcpStream| {
        stream.write_all(b" ").ok();
        status(&stream)
    };
    let statuses = Vec::from_iter(stalled.into_iter().map(finish));
    // On a slow machine the first have timed out by now.
    assert!(statuses.contains(&503) && statuses.iter().all(|status| [401, 408, 503].contains(status)));
    assert_eq!(ping(&world, 8 << 20), 200, "the budget has come back");
}

#[test]
fn a_body_past_the_largest_delivery_is_too_large() {
    let world = world();
    for (length, expected) in [(MAX_DELIVERY_BYTES, 401), (MAX_DELIVERY_BYTES + 1, 413)] {
        let mut stream = begin_post(&world, "/webhook", length);
        stream.write_all(&vec![b' '; length]).unwrap();
        assert_eq!(status(&stream), expected);
    }
}
