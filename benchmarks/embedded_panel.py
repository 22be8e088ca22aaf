"""The embedded panel on the labelled reviews, from import to export: ranking, exclusions, time and memory."""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from common import data_folder, measure
from sklearn.metrics import roc_auc_score

rows = {}
for source in sorted(data_folder("labelled").glob("*.csv")):
    if sys.argv[1:] and source.stem not in sys.argv[1:]:
        continue
    with tempfile.TemporaryDirectory() as folder:
        project, export = Path(folder, "review.db"), Path(folder, "out.csv")
        steps = [
            measure("import", project, source, "--keep-duplicates"),
            measure("run", project, source.with_suffix(".toml")),
            measure("export", project, export),
        ]
        results = pd.read_csv(export)
    included, excluded = results["label_included"] == 1, results["verdict"] == "exclude"
    rows[source.stem] = {
        "records": len(results),
        "AUC": roc_auc_score(included, results["priority"]),
        "% excluded": 100 * excluded.mean(),
        "% of includes lost": 100 * excluded[included].mean(),
        "seconds": sum(step.seconds for step in steps),
        "peak MB": max(step.peak_mb for step in steps),
    }
table = pd.DataFrame(rows).T
table.loc["mean"] = table.mean()
print(table.round(3).to_string())
