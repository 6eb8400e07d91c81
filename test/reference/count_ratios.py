"""Writes count-ratios.json: seeded data, and their ratios by the methods of docs/intervals.md. Needs SciPy.

    python test/reference/count_ratios.py

The product uses closed forms and running sums. This maximises the likelihoods numerically and works on whole tables.
"""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

HERE = Path(__file__).parent
VERSIONS = {name: version(name) for name in ["numpy", "scipy", "pandas"]}


def inverted(p_value, observed, expected):
    """The ratios that a test does not reject at 5%. A null stands for no upper limit."""
    if observed == expected == 0:
        return {"low": 0, "high": None, "p": 1}
    widest = 12
    centre = np.log(max(observed, 1e-4 * expected) / max(expected, 1e-4 * observed))

    def limit(end):
        return np.exp(optimize.brentq(lambda log: p_value(np.exp(log)) - 0.05, centre, end, xtol=1e-13))

    return {
        "low": limit(-widest) if observed > 0 else 0,
        "high": limit(widest) if expected > 0 else None,
        "p": p_value(1),
    }


def likeliest_means(counts, ratio):
    """Poisson means of the shared, subject-only and reference-only flaws, where the sides' totals have this ratio."""

    def shares(overlap):
        shared = overlap * min(1, ratio)
        means = np.array([shared, ratio - shared, 1 - shared])
        return means / means.sum()

    def deviance(overlap):
        return -special.xlogy(counts, shares(overlap)).sum()

    inner = optimize.minimize_scalar(deviance, bounds=(0, 1), method="bounded", options={"xatol": 1e-14}).x
    return counts.sum() * shares(min([inner, 0, 1], key=deviance))


def paired(pairs):
    families = pairs.groupby("family")[["subject", "reference"]].sum()
    observed, expected = families.sum()
    shared = families.min(axis=1).sum()
    counts = np.array([shared, observed - shared, expected - shared])

    def p_value(ratio):
        if abs(observed - ratio * expected) < 1e-12:
            return 1
        # Pearson's statistic at the constrained maximum is the score statistic.
        means = likeliest_means(counts, ratio)
        pearson = sum((count - mean) ** 2 / mean for count, mean in zip(counts, means) if mean > 0)
        by_family = ((families.subject - ratio * families.reference) ** 2).sum()
        by_flaw = counts @ np.array([1 - ratio, 1, -ratio]) ** 2
        return stats.chi2.sf(pearson * max(by_flaw, ratio) / max(by_family, ratio), 1)

    return {"observed": observed, "expected": expected, **inverted(p_value, observed, expected)}


def left_out_residuals(counts, exposures):
    """Each family's count, less what the rate of the other families predicts."""
    residuals = counts.astype(float)
    for family in counts.index:
        others = exposures.drop(family).sum()
        if others > 0:
            residuals[family] -= exposures[family] * counts.drop(family).sum() / others
    return residuals


def standardised(subject, reference):
    def table(tallies, column):
        return tallies.pivot_table(column, "family", "cell", aggfunc="sum", fill_value=0)

    our_exposure = table(subject, "exposure")
    cells = our_exposure.columns[our_exposure.sum() > 0]
    our_exposure = our_exposure[cells]
    our_counts = table(subject, "count").sum(axis=1)
    their_counts = table(reference, "count")[cells]
    their_exposure = table(reference, "exposure")[cells]
    rates = their_counts.sum() / their_exposure.sum()
    weights = our_exposure.sum() / their_exposure.sum()

    amounts = [our_counts, their_counts @ weights]
    residuals = [
        left_out_residuals(our_counts, our_exposure @ rates),
        sum(weights[cell] * left_out_residuals(their_counts[cell], their_exposure[cell]) for cell in cells),
    ]
    totals = np.array([side.sum() for side in amounts])
    squares = np.array([(side**2).sum() for side in residuals])
    sizes = [side.to_numpy().ravel() for side in [our_exposure, their_exposure * weights]]
    sizes = np.array([np.average(side, weights=side) for side in sizes])
    clustering = np.array([max(1, s / (t * m)) if t > 0 else 1 for s, t, m in zip(squares, totals, sizes)])
    dispersions = (squares + clustering[::-1] * sizes**2) / (totals + sizes)
    errors = np.array([((r**2 - d * a) ** 2).sum() for r, d, a in zip(residuals, dispersions, amounts)])
    uncertainty = errors / (totals + sizes) ** 2 @ totals[::-1] ** 2
    df = min(len(our_counts), reference[reference.cell.isin(cells)].family.nunique()) - 1
    if uncertainty > 0:
        df = min(df, 2 * (dispersions @ totals[::-1]) ** 2 / uncertainty)

    def p_value(ratio):
        # Two Poisson counts of the same precision as the totals. Given their sum, the first is binomial.
        counts = totals / dispersions
        shares = np.array([ratio, 1]) / dispersions
        pearson = stats.chisquare(counts, counts.sum() * shares / shares.sum()).statistic
        return stats.f.sf(pearson, 1, df)

    return {"observed": totals[0], "expected": totals[1], **inverted(p_value, *totals)}


def main():
    random = np.random.default_rng(1)
    cases = {"paired": [], "standardised": []}
    rates = [(0.6, 0.6), (1.5, 0.4), (0.05, 0.15), (0, 0.3), (0.3, 0), (0, 0)]
    for ours, theirs in rates:
        for samples in [1, 4]:
            family = random.integers(25, size=40)
            level = random.gamma(2, 0.5, size=25)[family]
            shared = random.poisson(level * min(ours, theirs) / 2)
            own = [level * (rate - min(ours, theirs) / 2) for rate in (ours, theirs)]
            pairs = pd.DataFrame(
                {
                    "family": family.astype(str),
                    "subject": shared + random.poisson(own[0] * samples) / samples,
                    "reference": shared + random.poisson(own[1]),
                }
            )
            name = f"rates {ours} and {theirs}, {samples} samples"
            cases["paired"].append({"name": name, "pairs": pairs.to_dict("list"), "ratio": paired(pairs)})

    def tallies(prefix, rate, copies):
        family = np.concatenate([np.zeros(copies, int), random.integers(30, size=60 - copies)])
        cell = random.integers(4, size=60)
        return pd.DataFrame(
            {
                "family": [f"{prefix}{index}" for index in family],
                "cell": cell.astype(str),
                "count": random.poisson(rate * random.gamma(2, 0.5, size=30)[family] * (1 + cell) / 2),
                "exposure": random.choice([0, 1, 2], size=60, p=[0.1, 0.7, 0.2]),
            }
        )

    for ours, theirs in rates:
        for copies in [0, 25]:
            subject = tallies("s", ours, 0)
            reference = tallies("r", theirs, copies)
            cases["standardised"].append(
                {
                    "name": f"rates {ours} and {theirs}, {copies} copies",
                    "subject": subject.to_dict("list"),
                    "reference": reference.to_dict("list"),
                    "ratio": standardised(subject, reference),
                }
            )
    text = json.dumps({"versions": VERSIONS, **cases}, separators=(",", ":"), allow_nan=False, default=float)
    (HERE / "count-ratios.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
