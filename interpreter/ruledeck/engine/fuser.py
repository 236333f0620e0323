from ruledeck.engine.walker import Walker as Fuser

__all__ = ["Fuser"]
