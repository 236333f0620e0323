"""Everything that a person sees: the command, the terminal table and reports."""
