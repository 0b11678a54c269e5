//! Damage to the server's disk, and clients that mean it harm.

use std::fs;
use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::thread::JoinHandle;
use std::time::Duration;

use crate::harness::world::{PullRequest, Repo, World};

/// Longer than any of the server's time-outs.
const PATIENCE: Duration = Duration::from_secs(60);

pub enum Attack {
    /// With what the log must say about it.
    Pull(PullRequest, &'static str),
    Stalling(Option<JoinHandle<bool>>, bool),
}

impl Attack {
    /// Waits until its sockets are closed.
    pub fn end(&mut self) {
        if let Self::Stalling(client, were_closed) = self
            && let Some(client) = client.take()
        {
            *were_closed = client.join().unwrap();
        }
    }

    pub fn was_refused(&self, log: &str) -> bool {
        match self {
            Self::Pull(pull, reason) => log.lines().any(|line| is_about(line, pull) && line.contains(reason)),
            Self::Stalling(_, were_closed) => *were_closed,
        }
    }
}

/// 60 bodies that stop just short of 25 MB, or else 1,030 requests that stop after their first line.
pub fn stall(world: &World, has_bodies: bool) -> Attack {
    let address = world.server.url.trim_start_matches("http://").to_owned();
    let client = std::thread::spawn(move || {
        let head = "POST /webhook HTTP/1.1\r\n";
        let (count, request) = match has_bodies {
            true => {
                (60, format!("{head}host: a\r\ncontent-length: 25000000\r\n\r\n{}", "a".repeat(24_999_999)))
            }
            false => (1030, head.to_owned()),
        };
        let connect = |_| {
            let mut socket = TcpStream::connect(&address).ok()?;
            socket.set_read_timeout(Some(PATIENCE)).and(socket.set_write_timeout(Some(PATIENCE))).unwrap();
            socket.write_all(request.as_bytes()).ok().map(|()| socket)
        };
        let is_ended = |mut socket: TcpStream| {
            !socket
                .read(&mut [0])
                .is_err_and(|error| matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut))
        };
        Vec::from_iter((0..count).filter_map(connect)).into_iter().all(is_ended)
    });
    Attack::Stalling(Some(client), false)
}

/// Empties a ref, cuts an index short or deletes a pack, in turn. False if there was nothing to damage.
pub fn damage_mirror(world: &World, repo: &Repo, turn: usize) -> bool {
    let mirror = world.launch.data_dir().join(format!("installations/1/mirrors/{}.git", repo.id));
    let pack = |extension: &str| {
        let mut files = fs::read_dir(mirror.join("objects/pack")).ok()?.flatten().map(|entry| entry.path());
        files.find(|path| path.extension().is_some_and(|own| own == extension))
    };
    // A file is replaced and not cut in place, which would end any process that has it mapped.
    let cut = |path: std::path::PathBuf| {
        let content = fs::read(&path).ok()?;
        fs::remove_file(&path).and_then(|()| fs::write(&path, &content[..content.len() / 2])).ok()
    };
    match turn % 3 {
        0 => fs::write(mirror.join("refs/heads/main"), "").ok(),
        1 => pack("idx").and_then(cut),
        _ => pack("pack").and_then(|path| fs::remove_file(path).ok()),
    }
    .is_some()
}

/// Whether a line of the log is from a job on this pull request. One that no webhook asked for names no delivery.
pub fn is_about(line: &str, pull: &PullRequest) -> bool {
    let job = format!("repository={} pull={}", pull.repo.id, pull.number);
    line.split_once(&job).is_some_and(|(_, rest)| rest.starts_with([' ', '}']))
}
