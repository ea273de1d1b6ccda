from .api import MovedStore as MovedStore, move_store as move_store, run_worker as run_worker
from .broker import Broker as Broker, broker_url as broker_url
from .dispatching import keep_dispatching as keep_dispatching, score_on_workers as score_on_workers
