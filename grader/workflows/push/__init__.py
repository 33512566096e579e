"""Posts a folder's marks and reports to an LMS. `grader push` calls it.

`plan.py` works out what would change, `posting.py` carries that out, and `destinations.py` says
where a folder's marks go.
"""

from grader.workflows.push.plan import Plan, plan_push
from grader.workflows.push.posting import Pushed, carry_out

__all__ = ["Plan", "Pushed", "carry_out", "plan_push"]
