//! A stand-in for Humon. The port is fixed, so each one takes a loopback address of its own.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use herma::hook::PERCEPTION_PORT as PORT;
use jiff::Timestamp;
use serde_json::{Value, json};

const STOP: &str = "STOP\n";

type Behaviour = Box<dyn Fn(&mut TcpStream) -> std::io::Result<()> + Send>;

pub(crate) struct Service {
    pub address: SocketAddr,
    behaviour: Arc<Mutex<Behaviour>>,
    thread: Option<JoinHandle<Vec<String>>>,
    _turn: Option<MutexGuard<'static, ()>>,
}

impl Service {
    /// It answers with [`sample`] until told otherwise.
    pub(crate) fn start() -> Self {
        let (ip, turn) = own_address();
        let address = SocketAddr::from((ip, PORT));
        let listener = TcpListener::bind(address).expect("the test's own address is taken");
        let behaviour: Behaviour = Box::new(|stream| stream.write_all(&ok(sample().to_string())));
        let behaviour = Arc::new(Mutex::new(behaviour));
        let shared = Arc::clone(&behaviour);
        let thread = thread::spawn(move || {
            let mut requests = Vec::new();
            for mut stream in listener.incoming().map(Result::unwrap) {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = lines.take_while(|line| !line.is_empty()).map(|line| line + "\n");
                match head.collect::<String>() {
                    request if request == STOP => break,
                    request => requests.push(request),
                }
                // The hook is free to hang up.
                let _ = shared.lock().unwrap()(&mut stream);
            }
            requests
        });
        Self { address, behaviour, thread: Some(thread), _turn: turn }
    }

    pub(crate) fn endpoint(&self) -> String {
        format!("http://{}/api/perception", self.address)
    }

    pub(crate) fn behave(
        &self,
        how: impl Fn(&mut TcpStream) -> std::io::Result<()> + Send + 'static,
    ) {
        *self.behaviour.lock().unwrap() = Box::new(how);
    }

    pub(crate) fn send(&self, bytes: impl Into<Vec<u8>>) {
        let bytes = bytes.into();
        self.behave(move |stream| stream.write_all(&bytes));
    }

    pub(crate) fn serve(&self, body: &Value) {
        self.send(ok(body.to_string()));
    }

    /// Closes the port, and gives the head of what each connection sent.
    pub(crate) fn stop(&mut self) -> Vec<String> {
        let Some(thread) = self.thread.take() else { return Vec::new() };
        // Connections are served in order, so none that came earlier can be missed.
        TcpStream::connect(self.address).unwrap().write_all(STOP.as_bytes()).unwrap();
        thread.join().unwrap()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Linux has all of 127/8. Elsewhere there is only 127.0.0.1, and the tests take turns.
fn own_address() -> (Ipv4Addr, Option<MutexGuard<'static, ()>>) {
    static NEXT: AtomicU8 = AtomicU8::new(2);
    static TURN: Mutex<()> = Mutex::new(());
    if !cfg!(target_os = "linux") {
        return (Ipv4Addr::LOCALHOST, Some(TURN.lock().unwrap_or_else(PoisonError::into_inner)));
    }
    let [.., high, low] = std::process::id().to_be_bytes();
    (Ipv4Addr::new(127, high, low, NEXT.fetch_add(1, Ordering::Relaxed)), None)
}

pub(crate) fn ok(body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    [format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

/// The documented sample, taken just now.
pub(crate) fn sample() -> Value {
    json!({
        "generated_at": Timestamp::now(),
        "availability": {"known": true, "value": "away"},
        "activity": {"known": true, "value": "working"},
        "inner": {
            "energy": {"known": true, "value": 0.25, "value_kind": "ordinal", "evidence": "direct"},
            "mood": {"known": false},
        },
        "reply": {"tone": "gentle", "verbosity": "brief", "action": "offer-rest"},
        "phone": {
            "source": "companion", "reachable": true, "interactive": false, "locked": true,
            "battery_percent": 18, "motion": "still",
        },
        "baseline": {"ready": false, "direct_reports": 2, "feedback_opportunities": 5},
    })
}

/// [`sample`] with one value replaced.
pub(crate) fn sample_with(pointer: &str, value: Value) -> Value {
    let mut sample = sample();
    *sample.pointer_mut(pointer).unwrap() = value;
    sample
}
