from .api import Demo as Demo, run_demo as run_demo
from .projects import copy_prompts as copy_prompts, init_project as init_project
