"""Writing the XML of SDF and URDF files."""

from xml.etree.ElementTree import Element, indent, tostring

Value = str | float | tuple[float, ...]


def tag(kind: str, /, *children: Element, **attributes: Value) -> Element:
    """`<kind attribute="...">children</kind>`"""
    element = Element(kind, {name: _text(value) for name, value in attributes.items()})
    element.extend(children)
    return element


def fields(**values: Value) -> list[Element]:
    """`<name>value</name>` for each keyword."""
    elements = [Element(name) for name in values]
    for element, value in zip(elements, values.values(), strict=True):
        element.text = _text(value)
    return elements


def group(kind: str, /, **values: Value) -> Element:
    """`<kind><name>value</name>...</kind>`"""
    return tag(kind, *fields(**values))


def system(name: str, **settings: Value) -> Element:
    """One of Gazebo's own plugins, such as `diff-drive`."""
    return tag(
        "plugin",
        *fields(**settings),
        filename=f"gz-sim-{name}-system",
        name="gz::sim::systems::" + name.title().replace("-", ""),
    )


def document(root: Element) -> str:
    indent(root)
    return f'<?xml version="1.0"?>\n{tostring(root, encoding="unicode")}\n'


def _text(value: Value) -> str:
    if isinstance(value, tuple):
        return " ".join(map(_text, value))
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else f"{value:.9g}"
