"""Questions about checked rules that the checker, the engine and the tools all ask."""
