//! Repositories on this machine, for `precfix browse`. Its one reader may see and change everything.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use miner::{Options, Reviewer, Source, Summary};

use super::Dashboard;
use super::host::{Host, Repo};
use super::view::View;
use crate::config::policy::Policy;
use crate::github::Account;
use crate::model::{Activities, Activity, InstallationId, RepositoryId};
use crate::service::Learned;
use crate::service::back_test::{self, Participant};
use crate::store::{Filed, Folder, Provenance};

pub const INSTALLATION: InstallationId = InstallationId(0);

pub struct Local {
    participants: Vec<Participant>,
    folder: Folder,
    options: Options,
    mined: Mutex<Option<Arc<Learned>>>,
    activities: Activities,
    requests: mpsc::Sender<()>,
    unfinished: AtomicUsize,
}

impl Local {
    /// Mines on a thread of its own, which tells `report` how each mining went.
    pub fn start(
        sources: Vec<(Source, Policy)>,
        folder: Folder,
        options: Options,
        report: fn(anyhow::Result<Summary>),
    ) -> anyhow::Result<Arc<Self>> {
        let (mut filed, mut participants) = (Filed::default(), Vec::<Participant>::new());
        for (source, policy) in sources {
            let id = RepositoryId(u64::from_str_radix(source.key(), 16)?);
            if participants.iter().all(|known| known.id != id) {
                if let Err(error) = filed.read(&source, id, false) {
                    tracing::warn!("going on without the template files of {}: {error}", source.name());
                }
                participants.push(Participant { id, source, policy: Some(policy) });
            }
        }
        folder.save_filed(&filed)?;
        // The history may have grown since an earlier run.
        participants.iter().try_for_each(|subject| folder.forget_back_test(subject.id))?;

        let (requests, received) = mpsc::channel();
        let (mined, activities, unfinished) = Default::default();
        let local = Arc::new(Self { participants, folder, options, mined, activities, requests, unfinished });
        local.mine_again()?;
        let own = Arc::clone(&local);
        std::thread::spawn(move || {
            for (round, ()) in received.iter().enumerate() {
                // On the global pool, the pages would queue behind the whole of mining.
                let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
                let pool = pool.expect("the system can start threads");
                report(pool.install(|| own.mine()));
                if round == 0
                    && let Err(error) = pool.install(|| own.back_test())
                {
                    report(Err(error));
                }
                own.unfinished.fetch_sub(1, Ordering::SeqCst);
            }
        });
        Ok(local)
    }

    fn back_test(&self) -> anyhow::Result<()> {
        let readable = self.participants.iter().map(|subject| subject.source.key().to_owned()).collect();
        back_test::run(&self.participants, readable, self.options.clone(), &self.folder)
    }

    fn mine(&self) -> anyhow::Result<Summary> {
        let mut options = self.options.clone();
        options.voted_out = self.folder.teachings()?.voted_out();
        let sources = Vec::from_iter(self.participants.iter().map(|subject| subject.source.clone()));
        let mined = miner::mine(&sources, &options, &|progress| self.activities.report(progress));
        self.activities.settle();
        let sources = BTreeSet::from_iter(self.participants.iter().map(|subject| subject.id));
        let learned = Learned::new(
            Provenance { sources, ..Provenance::default() },
            Reviewer::new(mined.templates).into(),
        );
        *self.mined.lock().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(learned));
        Ok(mined.summary)
    }

    pub(super) fn view(self: &Arc<Self>, dashboard: &Arc<Dashboard>, csrf: &str) -> View {
        let mined = self.mined.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let repo = |Participant { id, source, .. }: &Participant| Repo {
            id: *id,
            key: source.key().to_owned(),
            name: source.name().to_owned(),
            is_private: false,
            can_write: true,
            web: source.address(),
            mined: mined.clone(),
        };
        let mut repositories = Vec::from_iter(self.participants.iter().map(repo));
        repositories.sort_by_key(|repository| repository.name.to_lowercase());
        View {
            dashboard: Arc::clone(dashboard),
            base: format!("/i/{INSTALLATION}"),
            account: "Local repositories".to_owned(),
            person: Account { id: 0, login: "you".to_owned() },
            csrf: csrf.to_owned(),
            is_local: true,
            repositories,
            upstreams: Vec::new(),
            sees_all: true,
            writes_all: true,
            folder: self.folder.clone(),
            host: Arc::clone(self) as Arc<dyn Host>,
        }
    }

    fn subject(&self, repository: &Repo) -> Option<&Participant> {
        self.participants.iter().find(|subject| subject.id == repository.id)
    }
}

impl Host for Local {
    fn source(&self, repository: &Repo) -> Result<Option<Source>, miner::Error> {
        Ok(self.subject(repository).map(|subject| subject.source.clone()))
    }

    fn policy(&self, repository: &Repo) -> anyhow::Result<Policy> {
        Ok(self.subject(repository).and_then(|subject| subject.policy.clone()).unwrap_or_default())
    }

    fn activity(&self, repository: &Repo) -> Option<Activity> {
        self.activities.of(&repository.name)
    }

    fn is_busy(&self) -> bool {
        self.unfinished.load(Ordering::SeqCst) > 0
    }

    fn mining_options(&self) -> Options {
        self.options.clone()
    }

    fn mine_again(&self) -> anyhow::Result<()> {
        self.unfinished.fetch_add(1, Ordering::SeqCst);
        Ok(self.requests.send(())?)
    }
}
