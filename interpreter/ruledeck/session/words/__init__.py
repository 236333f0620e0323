"""A game's own words for its moves, cards, goal and terms, as data for any front end."""
