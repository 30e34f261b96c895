"""Adding the hooks' context to one request. Hermes stores nothing that is added this late."""

from .executables import Json


def attach(request: Json, user_message: object, context: str) -> None:
    """Appends `context` to the sender's own message, in any of the providers' layouts."""
    history = request.get("messages") or request.get("input") or []
    written = [entry for entry in history if entry.get("role") == "user" and _texts(entry)]
    if not written:
        return
    # Hermes's nudges are user messages too, so the last one may not be the sender's.
    opening = "".join(_texts({"content": user_message})[:1]).strip()
    own = [entry for entry in written if _texts(entry)[0].lstrip().startswith(opening)]
    message = (own or written)[-1]
    if isinstance(message["content"], str):
        message["content"] += f"\n\n{context}"
    else:
        sample = next(part for part in message["content"] if "text" in part)
        kind = {"type": sample["type"]} if "type" in sample else {}
        message["content"].append(kind | {"text": context})


def _texts(message: Json) -> list[str]:
    content = message.get("content")
    if isinstance(content, list):
        return [part["text"] for part in content if isinstance(part, dict) and "text" in part]
    return [content] if isinstance(content, str) else []
