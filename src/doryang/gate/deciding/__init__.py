"""From scores and reruns to a verdict."""
