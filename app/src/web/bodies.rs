//! Reads the bodies of requests within one budget of memory.
//!
//! A signature can be checked only once the whole body is there, so until then it is anyone's.

use std::sync::Arc;
use std::time::Duration;

use http::StatusCode;
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout_at};

use super::MAX_DELIVERY_BYTES;

/// What each request may hold whatever the others do. Nearly every webhook is far smaller.
const ALLOWANCE_BYTES: usize = 256 << 10;

/// What all requests together may hold beyond their allowances: four of the largest deliveries.
const SHARED_BYTES: usize = 100 << 20;

/// One byte more than any route takes. A longer body is cut here, and its route refuses it in its
/// own words.
const CUT_AT_BYTES: usize = MAX_DELIVERY_BYTES + 1;

type Rejection = (StatusCode, &'static str);

const BUSY: Rejection =
    (StatusCode::SERVICE_UNAVAILABLE, "too many large requests are arriving at once; send this one again\n");
const TOO_SLOW: Rejection = (StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time; send it again\n");
const BROKEN: Rejection = (StatusCode::BAD_REQUEST, "the body broke off or is malformed; send it again\n");

pub struct Bodies {
    budget: Arc<Semaphore>,
    patience: Duration,
}

/// A part of the budget, which returns to it when dropped.
#[derive(Default)]
pub struct Reservation(Vec<OwnedSemaphorePermit>);

impl Bodies {
    pub fn new(patience: Duration) -> Self {
        Self { budget: Arc::new(Semaphore::new(SHARED_BYTES)), patience }
    }

    pub async fn read(&self, mut body: Incoming) -> Result<(Vec<u8>, Reservation), Rejection> {
        let deadline = Instant::now() + self.patience;
        let read = timeout_at(deadline, self.collect(&mut body)).await.unwrap_or(Err(TOO_SLOW));
        if matches!(read, Err(BUSY)) {
            // A client that is still sending would see a reset in place of the answer.
            let discard = async { while let Some(Ok(_)) = body.frame().await {} };
            timeout_at(deadline, discard).await.ok();
        }
        read
    }

    async fn collect(&self, body: &mut Incoming) -> Result<(Vec<u8>, Reservation), Rejection> {
        let announced = body.size_hint().upper().and_then(|length| usize::try_from(length).ok());
        let most = announced.unwrap_or(usize::MAX).min(CUT_AT_BYTES);
        let (mut bytes, mut share) = (Vec::new(), Reservation::default());
        while bytes.len() < CUT_AT_BYTES
            && let Some(frame) = body.frame().await
        {
            let Ok(data) = frame.map_err(|_| BROKEN)?.into_data() else { continue };
            let length = (bytes.len() + data.len()).min(most);
            // Room is taken as bytes arrive, since announcing a length costs the sender nothing.
            if length > bytes.capacity() {
                let room = length.next_power_of_two().min(most);
                share.0.push(self.take(room.saturating_sub(bytes.capacity().max(ALLOWANCE_BYTES)))?);
                bytes.reserve_exact(room - bytes.len());
            }
            bytes.extend_from_slice(&data[..length - bytes.len()]);
        }
        Ok((bytes, share))
    }

    fn take(&self, bytes: usize) -> Result<OwnedSemaphorePermit, Rejection> {
        let bytes = u32::try_from(bytes).map_err(|_| BUSY)?;
        Arc::clone(&self.budget).try_acquire_many_owned(bytes).map_err(|_| BUSY)
    }
}
