__all__ = ["Model"]


class Model:
    pass
