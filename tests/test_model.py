"""The checks that every layer shares."""

from math import nan

import numpy as np
import pandas as pd
import pytest

from prowess import Elo, InvalidInputError, Match
from prowess.analysis.text import text_table
from prowess.model.times import checked_zone


@pytest.mark.parametrize("home", ["false", "no", "", nan, pd.NA, 2, [True]])
def test_only_a_boolean_says_who_is_at_home(home):
    with pytest.raises(InvalidInputError, match="home must be True or False"):
        Match(sides=["ann", "ben"], ranks=[1, 2], home=home)
    with pytest.raises(InvalidInputError, match="home must be True or False"):
        Elo().predict(Elo().rating(), Elo().rating(), home=home)


@pytest.mark.parametrize(("home", "meant"), [(1, True), (0.0, False), (np.True_, True), (None, None)])
def test_a_boolean_may_come_from_a_frame(home, meant):
    assert Match(sides=["ann", "ben"], ranks=[1, 2], home=home).home is meant


def test_a_misspelt_time_zone_gets_the_nearest_one():
    assert checked_zone("Europe/Warsaw") == "Europe/Warsaw"
    with pytest.raises(InvalidInputError, match="Did you mean 'Europe/Warsaw'"):
        checked_zone("Europe/Warsow")


def test_a_table_lines_up_names_in_wide_letters():
    table = text_table(["team", "wins"], [["北京", "3"], ["Lyon", "12"]], "<>")
    assert table.splitlines() == ["team  wins", "北京     3", "Lyon    12"]
