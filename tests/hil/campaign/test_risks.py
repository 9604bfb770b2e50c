"""What a risk's figures claim, against distributions whose tails are known."""

import numpy as np
import pytest
from scipy import stats

from hil.campaign.spec import Risk
from hil.campaign.summary import RiskResult
from hil.campaign.tail import upper_bound
from hil.campaign.wording import risk_row

DISTRIBUTIONS = {
    "uniform": stats.uniform(),
    "normal": stats.norm(),
    "exponential": stats.expon(),
    "Gumbel": stats.gumbel_r(),
    "lognormal": stats.lognorm(1),
    "Student's t, 5": stats.t(5),
    "Student's t, 3": stats.t(3),
    "Pareto, 2": stats.pareto(2),
    "Cauchy": stats.cauchy(),
}


def judged(values, under, **limits):
    return RiskResult.of_values(Risk(name="r", figure="f", under=under, **limits), np.array(values))


def normal(runs):
    return np.random.default_rng(0).standard_normal(runs)


@pytest.mark.parametrize(
    ("count", "of", "bound"), [(0, 2000, 1 - 0.05 ** (1 / 2000)), (1, 10, 0.3942), (4, 4, 1)]
)
def test_the_bound_is_clopper_and_pearsons(count, of, bound):
    assert upper_bound(count, of) == pytest.approx(bound, rel=1e-3)


@pytest.mark.parametrize(
    ("values", "limits", "under", "finding"),
    [
        ([0] * 29 + [9], {"max": 8}, 1e-4, "FAIL"),
        ([*normal(2000), -9], {"min": -8, "max": 8}, 1e-4, "FAIL"),
        ([], {"max": 8}, 0.5, "FAIL"),
        ([*normal(2000), 9], {"max": 8}, 1e-3, "not shown"),
        (normal(30), {"max": 80}, 1e-4, "not shown"),
        ([1] * 2000, {"max": 8}, 1e-4, "not shown"),
        (normal(2000), {"max": 800}, 1e-6, "not shown"),
        (normal(2000), {"max": 80}, 1e-4, "pass by fit"),
        (normal(2000), {"min": -80}, 1e-4, "pass by fit"),
        (normal(30), {"max": 8}, 0.1, "pass"),
    ],
)
def test_the_finding(values, limits, under, finding):
    result = judged(values, under, **limits)
    assert (result.finding, result.passed) == (finding, finding != "FAIL")


def test_a_fit_claims_no_more_than_one_in_a_hundred_times_its_runs():
    row = risk_row(judged(normal(2000), 1e-6, max=1e6))
    assert (row.fitted, row.fitted_bound) == ("< 5.0e-6", "5.0e-6")


def test_a_limit_in_the_bulk_of_the_runs_is_left_to_the_count():
    assert judged(normal(2000), 0.9, max=0).fitted is None


def test_the_fit_finds_an_exponential_tail():
    values = stats.expon.ppf((np.arange(2000) + 0.5) / 2000)
    result = judged(values, 1e-4, max=stats.expon.isf(1e-4))
    assert result.fitted == pytest.approx(1e-4, rel=0.2)
    assert 1e-4 < result.fitted_bound < result.bound


def covered(name, runs, trials, seed):
    """The share of campaigns whose bound holds, for a true risk of a tenth of one run."""
    distribution, chance = DISTRIBUTIONS[name], 0.1 / runs
    samples = distribution.rvs((trials, runs), random_state=seed)
    results = [judged(values, chance, max=distribution.isf(chance)) for values in samples]
    return np.mean([result.fitted_bound >= chance for result in results])


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_the_fitted_bound_holds_for_light_tails_and_heavy(name):
    assert covered(name, 200, 20, 0) >= 0.9


@pytest.mark.seeds(0)
@pytest.mark.parametrize("runs", [100, 2000])
@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_the_fitted_bound_holds_as_often_as_it_says(name, runs, seed):
    share = covered(name, runs, 400, seed)
    print(f"{name}, {runs} runs: {share:.1%}")
    assert share >= 0.95
