"""The language server: `Help`, over the Language Server Protocol."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from clismo_exp.editor.document import Document
from clismo_exp.editor.help import Problem
from clismo_exp.editor.words import highlights
from clismo_exp.version import __version__

_AFTER_A_KEY = 0.01  # seconds, in which keys that are already on their way arrive
_AFTER_A_PAUSE = 0.4
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_ITEM_KINDS = {
    "keyword": types.CompletionItemKind.Keyword,
    "attribute": types.CompletionItemKind.Property,
    "statistic": types.CompletionItemKind.Field,
    "column": types.CompletionItemKind.Field,
    "structure": types.CompletionItemKind.Class,
    "predefined": types.CompletionItemKind.Constant,
    "helper": types.CompletionItemKind.Function,
    "built-in": types.CompletionItemKind.Function,
    "function": types.CompletionItemKind.Method,
}
_TOKEN_TYPES = {
    "keyword": "keyword",
    "comment": "comment",
    "string": "string",
    "number": "number",
    "structure": "class",
    "constant": "enumMember",
    "attribute": "property",
    "builtin": "function",
    "function": "method",
}
_LEGEND = types.SemanticTokensLegend(list(_TOKEN_TYPES.values()), [])


class ClismoServer(LanguageServer):
    def __init__(self) -> None:
        super().__init__("clismo-exp", __version__, types.TextDocumentSyncKind.Full)
        self.documents: dict[str, Document] = {}
        self._checks: dict[str, asyncio.Task[None]] = {}
        self._worker = ThreadPoolExecutor(1)

    def refresh(self, uri: str) -> None:
        self.forget(uri)
        workspace = self.workspace
        opened = workspace.get_text_document(uri)
        self.documents[uri] = Document(opened.source, to_fs_path(uri), workspace.position_codec)
        self._checks[uri] = asyncio.create_task(self._check(uri, opened.version))

    def forget(self, uri: str) -> None:
        self.documents.pop(uri, None)
        if check := self._checks.pop(uri, None):
            check.cancel()

    def publish(self, uri: str, version: int | None, problems: list[Problem]) -> None:
        diagnostics = [
            types.Diagnostic(
                self.documents[uri].range(at), message, _SEVERITIES[severity], source="clismo"
            )
            for at, severity, message in problems
        ]
        self.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, diagnostics, version)
        )

    async def _check(self, uri: str, version: int | None) -> None:
        await asyncio.sleep(_AFTER_A_KEY)
        help = self.documents[uri].help
        self.publish(uri, version, help.problems)
        # Working out the attributes can take seconds, in which questions must still be answered.
        await asyncio.sleep(_AFTER_A_PAUSE)
        if wrong := await asyncio.wrap_future(self._worker.submit(help.wrong_values)):
            self.publish(uri, version, [*help.problems, *wrong])


server = ClismoServer()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _opened(params: types.DidOpenTextDocumentParams) -> None:
    server.refresh(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: types.DidChangeTextDocumentParams) -> None:
    server.refresh(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _saved(params: types.DidSaveTextDocumentParams) -> None:
    """Its data files may have changed."""
    server.refresh(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: types.DidCloseTextDocumentParams) -> None:
    server.forget(params.text_document.uri)
    server.publish(params.text_document.uri, None, [])


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["."]))
def _complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    document = server.documents[params.text_document.uri]
    return [
        types.CompletionItem(
            name,
            kind=_ITEM_KINDS.get(kind, types.CompletionItemKind.Variable),
            detail=detail or None,
            documentation=doc or None,
        )
        for name, kind, detail, doc in document.help.completions(*document.place(params.position))
    ]


@server.feature(types.TEXT_DOCUMENT_HOVER)
def _hover(params: types.HoverParams) -> types.Hover | None:
    document = server.documents[params.text_document.uri]
    found = document.help.hover(*document.place(params.position))
    if found is None:
        return None
    # Not Markdown, since a model's own comments are among the words.
    words = f"{found.signature}\n\n{found.doc}".strip()
    content = types.MarkupContent(types.MarkupKind.PlainText, words)
    return types.Hover(content, document.range(found.at))


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def _define(params: types.DefinitionParams) -> list[types.Location]:
    uri = params.text_document.uri
    document = server.documents[uri]
    spans = document.help.definitions(*document.place(params.position))
    return [types.Location(uri, document.range(at)) for at in spans]


@server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, _LEGEND)
def _highlight(params: types.SemanticTokensParams) -> types.SemanticTokens:
    """Each piece is placed relative to the one before."""
    document, kinds = server.documents[params.text_document.uri], list(_TOKEN_TYPES)
    numbers: list[int] = []
    last = types.Position(0, 0)
    for at, kind in highlights(document.text):
        piece = document.range(at)
        start, length = piece.start, piece.end.character - piece.start.character
        across = start.character - (last.character if start.line == last.line else 0)
        numbers += [start.line - last.line, across, length, kinds.index(kind), 0]
        last = start
    return types.SemanticTokens(numbers)
