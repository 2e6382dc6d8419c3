from core.importers.grids import delimited

__all__ = ["delimited"]
