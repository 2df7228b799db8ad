from rag.tools import Asker, ToolError, tool

ORDERS = {  # Your shop's database goes here.
    "1042": {"customer": "U024BE7LH", "status": "shipped", "arrives": "2027-03-14"},
    "1043": {"customer": "U0G9QF9C6", "status": "being packed", "arrives": "2027-03-16"},
}


@tool
def order_status(order_number: str, asker: Asker) -> dict[str, str]:
    """The status and delivery date of one of the person's own orders."""
    order = ORDERS.get(order_number.lstrip("#"))
    if not order or (asker.platform != "terminal" and order["customer"] != asker.user_id):
        raise ToolError("I can't find that order on your account.")
    return {"status": order["status"], "arrives": order["arrives"]}
