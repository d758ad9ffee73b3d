#!/usr/bin/env python3
"""Prints tests/data/scipy_cases.json: what SciPy answers for our statistical tests."""

import json
import math
import random
from typing import Any

import scipy
from scipy import stats


def shift_case(base: list[float], new: list[float]) -> dict[str, Any]:
    logs = [[math.log(time) for time in side] for side in (new, base)]
    slower = stats.ttest_ind(*logs, equal_var=False, trim=0.1, alternative="greater")
    interval = stats.ttest_ind(*logs, equal_var=False, trim=0.1).confidence_interval(0.95)
    return {
        "base": base,
        "new": new,
        "p": float(slower.pvalue),
        "interval": [math.exp(interval.low), math.exp(interval.high)],
    }


def shift_cases() -> list[dict[str, Any]]:
    draw = random.Random(1)
    cases = []
    for sizes in [(2, 3), (5, 5), (9, 11), (10, 10), (20, 20), (7, 33)]:
        for ratio, decimals in [(1.0, 3), (1.2, 3), (0.9, 3), (1.1, 0)]:  # 0 decimals makes ties
            base, new = (
                [round(scale * draw.lognormvariate(3, 0.08), decimals) for _ in range(size)]
                for scale, size in zip((1, ratio), sizes)
            )
            cases.append(shift_case(base, new))
    cases.append(shift_case([5.0] * 10, [5, 6, 6, 6, 6, 6, 6, 7, 7, 900]))
    return cases


def failure_cases() -> list[dict[str, Any]]:
    cases = []
    for counts in [(1, 10, 8, 10), (1, 10, 2, 10), (3, 5, 0, 7), (9, 10, 10, 10), (4, 4, 3, 9),
                   (2, 300, 15, 200), (8, 10, 1, 3)]:
        base_failed, base_trials, failed, trials = counts
        table = [[failed, trials - failed], [base_failed, base_trials - base_failed]]
        p = stats.fisher_exact(table, alternative="greater").pvalue
        cases.append({"counts": counts, "p": float(p)})
    return cases


if __name__ == "__main__":
    print(f'{{"scipy": "{scipy.__version__}"', end="")
    for name, cases in [("shifts", shift_cases()), ("failures", failure_cases())]:
        print(f',\n"{name}": [\n' + ",\n".join(map(json.dumps, cases)) + "]", end="")
    print("}")
