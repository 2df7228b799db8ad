"""What differs between the generators that publish a folder of Markdown.

Keys of a configuration are in lower case and joined by dots. Patterns are as in `.gitignore`.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Make:
    name: str = ""
    configs: dict[str, str] = field(default_factory=dict)
    """The files that mark a site's root, each with a pattern that its text must hold."""
    more_configs: dict[str, str] = field(default_factory=dict)
    """Each with the key that its values go below."""
    pages_key: str = ""
    pages_folder: str = ""
    """Where the pages are, unless `pages_key` says. It is no part of their addresses."""
    exclude_keys: tuple[str, ...] = ()
    excludes_from_root: bool = False
    """A pattern without a slash names a file at the top, not one at any depth."""
    excludes_by_regex: bool = False
    unpublished: tuple[str, ...] = ()
    partials: tuple[str, ...] = ()
    navigation: str = ""
    """The key or the Markdown file that lists the pages, where others are not published."""
    variables: dict[str, str] = field(default_factory=dict)
    """How a page begins a variable's name, for the configuration's keys that begin so."""
    inherited: dict[str, str] = field(default_factory=dict)
    """Files whose fields, below a key, hold for all the pages in and under their folder."""
    include_folders: tuple[str, ...] = ()
    include_key: str = ""
    appended_key: str = ""
    """Names the files that every page ends with."""
    address_fields: tuple[str, ...] = ("permalink", "slug", "id")
    not_in_address: str = ""
    """A pattern for the parts of a path that its address lacks."""
    page_suffix: str = ".md"
    """What takes the place of `.md`, which itself is no part of an address."""
    holds_future_pages: bool = False
    pages_are_folders: bool = False
    """`a/b.md` is served as `a/b/`, which relative links count from."""
    prefixes_root_links: bool = False
    shows_description: bool = False
    has_bare_code_titles: bool = False
    fills_code: bool = False
    """Its templates run before Markdown is read, so inside code too."""
    is_myst: bool = False


UNKNOWN = Make(holds_future_pages=True, fills_code=True)

MAKES = (
    Make(
        "Docusaurus",
        {f"docusaurus.config.{suffix}": "" for suffix in ("js", "ts", "mjs")},
        exclude_keys=("exclude",),
        partials=("_*",),
        address_fields=("slug", "id"),
        not_in_address=r"(?<![^/])\d+ *[-_.]+ *(?=[^-_.\d\s])(?!mdx?$)",
    ),
    Make(
        "MkDocs",
        {"mkdocs.yml": "", "mkdocs.yaml": ""},
        pages_key="docs_dir",
        pages_folder="docs",
        exclude_keys=("exclude_docs", "draft_docs", "plugins.exclude.glob"),
        unpublished=("/templates/",),
        variables={"": "extra.", "config.": ""},
        inherited={".meta.yml": ""},
        include_key="markdown_extensions.pymdownx.snippets.base_path",
        appended_key="markdown_extensions.pymdownx.snippets.auto_append",
        address_fields=(),
        pages_are_folders=True,
    ),
    Make(
        "Mintlify",
        {"docs.json": '"navigation"', "mint.json": '"navigation"'},
        unpublished=("drafts/", "*.draft.mdx"),
        partials=("/snippets/", "/_snippets/"),
        navigation="navigation",
        variables={"": "variables."},
        address_fields=(),
        prefixes_root_links=True,
        shows_description=True,
        has_bare_code_titles=True,
    ),
    Make(
        "GitBook",
        {
            ".gitbook.yaml": "",
            ".gitbook.yml": "",
            "SUMMARY.md": r"(?i)\A\s*# (?:summary|table of contents)\n(?s:.*)[*-] \["
            # Under any other title, or none, it holds nothing but headings and links.
            r"|\A(?=(?s:.*)\.md>?\))(?:\s*+(?:#|[*+-] +\[|\[|---|\*\*\*|<!--).*+)++\s*+\Z",
        },
        more_configs={".gitbook/vars.yaml": "vars."},
        pages_key="root",
        partials=("/SUMMARY.md",),
        navigation="SUMMARY.md",
        variables={"space.vars.": "vars."},
        address_fields=(),
        shows_description=True,
    ),
    Make(
        "VitePress",
        {f".vitepress/config.{suffix}": "" for suffix in ("ts", "mts", "js", "mjs")},
        pages_key="srcdir",
        exclude_keys=("srcexclude",),
        excludes_from_root=True,
        address_fields=(),
        prefixes_root_links=True,
    ),
    Make(
        "Hugo",
        {
            f"{folder}{name}.{suffix}": sign
            for folder in ("", "config/_default/")
            for name, sign in (("hugo", ""), ("config", "(?im)^baseurl"))
            for suffix in ("toml", "yaml")
        },
        more_configs={f"config/_default/params.{end}": "params." for end in ("toml", "yaml")},
        pages_key="contentdir",
        pages_folder="content",
        exclude_keys=("ignorefiles",),
        excludes_by_regex=True,
        partials=("/layouts/", "/archetypes/", "/themes/"),
        variables={"": "params.", "site.params.": "params."},
        inherited={"_index.md": "cascade."},
        address_fields=("url", "slug"),
        holds_future_pages=True,
        pages_are_folders=True,
        fills_code=True,
    ),
    Make(
        "Jekyll",
        {"_config.yml": "", "_config.yaml": ""},
        exclude_keys=("exclude",),
        excludes_from_root=True,
        unpublished=("/_site/",),
        partials=("_layouts/", "_*.md"),
        variables={"site.": ""},
        include_folders=("_includes",),
        address_fields=("permalink",),
        not_in_address=r"\A_",
        holds_future_pages=True,
        fills_code=True,
    ),
    Make("Sphinx", {"conf.py": "myst"}, address_fields=(), page_suffix=".html", is_myst=True),
)

IGNORE_FILES = (".mintignore", ".bookignore", ".gitbookignore")
ALWAYS_UNPUBLISHED = ("_drafts/",)
ALWAYS_PARTIALS = ("_includes/", "_partials/", "_snippets/", "_*.mdx")
PARTIAL_FOLDERS = frozenset(
    {"include", "includes", "partials", "snippets", "shared", "fragments", "reusable", "parts"}
)
"""Their files are partials once a page includes one of them."""
