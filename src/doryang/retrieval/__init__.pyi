from .api import evaluate_retrieval as evaluate_retrieval
