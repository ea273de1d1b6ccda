from .api import run_worker as run_worker
from .batches import score_on_workers as score_on_workers
from .broker import Broker as Broker, broker_url as broker_url
from .samples import keep_dispatching as keep_dispatching
