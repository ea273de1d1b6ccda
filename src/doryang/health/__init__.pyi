from .api import check_status as check_status, run_due_checks as run_due_checks
from .records import Status as Status
