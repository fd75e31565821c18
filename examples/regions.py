"""Loads a report into pandas, and prints each parallel region with its busiest thread.

likwid-auto-report --json PATH... | python3 regions.py
"""

import json
import sys

import pandas as pd

report = json.load(sys.stdin)
parallel = [region for region in report["regions"] if region["kind"] == "parallel"]
if not parallel:
    sys.exit("This run has no parallel region.")

# A region has an entry for each group of events, so add those up by its id.
regions = pd.DataFrame(parallel).groupby("id").agg({"name": "first", "calls": "sum", "wall_s": "sum"})
threads = pd.json_normalize(parallel, record_path="threads", meta="id")
work = threads.groupby(["id", "process", "thread"])["work_s"].sum().groupby("id")
regions["threads"] = work.size()
regions["most_work_s"] = work.max()
regions["mean_work_s"] = work.mean()
print(regions.sort_values("wall_s", ascending=False).to_string(index=False, float_format="%.4f"))
