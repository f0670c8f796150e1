"""Comparisons with other topic models. The manual's benchmark page gives the method."""
