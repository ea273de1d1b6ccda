from .api import check_status as check_status
from .checks import run_due_checks as run_due_checks
