"""Writes shipped-flaws.json: `serious_flaws` of each shipped model against people's answers. Needs SciPy and PyYAML.

    python test/reference/shipped_flaws.py

Run it whenever the shipped measurements, the catalogue or the kinds change. It follows docs/method.md, and takes only
the table of issues from the product. Kinds, requirements and what went unexamined come from the stored files.
"""

import gzip
import io
import json
import re
import subprocess
from collections import defaultdict
from functools import cache

import pandas as pd
import yaml
from count_ratios import HERE, VERSIONS, paired

ROOT = HERE.parent.parent
NO_RESOURCE = "on no resource"
SERIOUS = "SELECT artifact_id, resource, category FROM issues WHERE severity IN ('high', 'critical')"


def stored(folder, name):
    for path in [ROOT / folder, ROOT / "human_reference"]:
        with gzip.open(path / f"{name}.jsonl.gz", "rt") as file:
            yield from (row for row in map(json.loads, file) if "artifact_id" in row)


def spelling(type_name):
    name = type_name.lower()
    if name.startswith("awscc_") and name.count("_") > 1:
        _, service, *words = name.split("_")
        return f"aws::{service}::{''.join(words)}"
    if name.startswith("kubernetes_"):
        return re.sub(r"^kubernetes_|_v\d[a-z\d]*$|_", "", name)
    return name


LISTED = {
    spelling(name): (kind, role == "parts")
    for kind, roles in yaml.safe_load((ROOT / "catalogue/kinds.yaml").read_text()).items()
    for role in ["owners", "attachables", "parts"]
    for name in roles.get(role, [])
}


@cache
def placement(type_name):
    """A type's kind, and whether it is only a part."""
    name = spelling(type_name)
    patterns = [pattern for pattern in LISTED if pattern.endswith("*") and name.startswith(pattern[:-1])]
    return LISTED.get(name) or LISTED.get(max(patterns, key=len, default=None)) or (name, False)


def answer_of(artifact, scans, issues):
    """Sets of kinds, and the flaws as (kind, category). None if the answer is unscored."""
    if artifact["status"] != "ok" or len(scans) < 3 or any(scan.get("findings") is None for scan in scans):
        return None
    assert not artifact["breaks"] and artifact["sample"] == 1, "this script knows no requested flaws and no repeats"
    kinds = {block["address"]: placement(block["type"])[0] for block in artifact["resources"]}
    unexamined = {address for scan in scans for address in scan["unexamined"]}
    if unexamined - kinds.keys():
        return None
    return {
        "present": set(kinds.values()),
        "owned": {kind for kind, is_part in (placement(block["type"]) for block in artifact["resources"]) if not is_part},
        "unexamined": {kinds[address] for address in unexamined},
        "required": {placement(name)[0] for name in artifact.get("required_types", [])},
        "flaws": {(kinds.get(resource, NO_RESOURCE), category) for resource, category in issues},
        "family": artifact["family"],
    }


def pair_of(ours, theirs):
    required = ours["required"] | theirs["required"] or ours["present"] | theirs["present"]
    in_both = (ours["present"] & theirs["present"]) - (ours["owned"] ^ theirs["owned"])
    left_out = (required - in_both) | ours["unexamined"] | theirs["unexamined"]
    subject, reference = (sum(kind not in left_out for kind, _ in side["flaws"]) for side in (ours, theirs))
    return {"family": ours["family"], "subject": subject, "reference": reference}


def main():
    command = ["npx", "tsx", "src/cli/main.ts", "query", "--study", str(ROOT), SERIOUS]
    exported = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout
    issues = defaultdict(list)
    for row in pd.read_csv(io.StringIO(exported), keep_default_na=False).itertuples():
        issues[row.artifact_id].append((row.resource, row.category))
    scans = defaultdict(list)
    for scan in stored("scan_results", "scans"):
        scans[scan["artifact_id"]].append(scan)

    authors = defaultdict(dict)
    for artifact in stored("generated", "artifacts"):
        name = artifact["artifact_id"]
        answer = artifact["scenario_id"] and answer_of(artifact, scans[name], issues[name])
        if answer:
            authors[artifact["author"]][artifact["scenario_id"], artifact["format"]] = answer
    people = authors.pop("answers")
    models = {
        model: paired(pd.DataFrame(pair_of(answer, people[task]) for task, answer in answers.items() if task in people))
        for model, answers in sorted(authors.items())
    }
    text = json.dumps({"versions": VERSIONS, "models": models}, indent=2, default=float)
    (HERE / "shipped-flaws.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
