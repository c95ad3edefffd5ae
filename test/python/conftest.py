import os

os.environ["CLSOLVE_NO_CACHE"] = "1"
