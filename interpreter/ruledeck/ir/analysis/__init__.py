"""Questions about checked rules that are answered without playing."""
