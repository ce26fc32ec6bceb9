"""The pages that players see, served live (`routes`) or written to a folder (`site`)."""

from prowess.web.pages.site import write_ladder_site, write_site

__all__ = ["write_ladder_site", "write_site"]
