import pkgutil

from doryang import metrics
from doryang.metrics.registry import declared_in, find_metric


def test_every_metric_in_the_folder_is_found_by_its_name():
    modules = pkgutil.walk_packages(metrics.__path__, "doryang.metrics.")
    found = {
        f"{module.name}.{metric.name}": find_metric(metric.name) is metric
        for module in modules
        for metric in declared_in(pkgutil.resolve_name(module.name))
    }
    assert "doryang.metrics.rag.faithfulness" in found
    assert [name for name in found if not found[name]] == [], (
        "List its file in `_BY_NAME` in metrics/registry.py, and give it a name of its own."
    )
