"""Names in URLs.

Routes are matched against the path as it was sent, so that an encoded slash stays part of a name.
Importing this module gives routes two convertors that decode it: `{x:segment}` takes one segment,
and `{x:text}` takes literal slashes too.
"""

from urllib.parse import quote, unquote

from starlette.convertors import Convertor, register_url_convertor


class _Encoded(Convertor[str]):
    def convert(self, value: str) -> str:
        return unquote(value)

    def to_string(self, value: str) -> str:
        return quote(value, safe="")


class _Segment(_Encoded):
    regex = "[^/]+"


class _Text(_Encoded):
    regex = ".+"


register_url_convertor("segment", _Segment())
register_url_convertor("text", _Text())
