"""`micromouse pair`"""

from contextlib import closing

import click


@click.command()
@click.argument("network")
@click.option("--port", required=True, help="The board's serial port.")
@click.option(
    "--password",
    prompt=True,
    hide_input=True,
    default="",
    show_default=False,
    help="The network's. It is asked for if not given.",
)
def pair(network: str, port: str, password: str) -> None:
    """Put a board on the Wi-Fi NETWORK, over its cable.

    The board keeps the network and this computer's key. Over Wi-Fi it obeys only a computer that
    has that key.
    """
    from micromouse.hardware.ports import Port
    from micromouse.hardware.sketch.frames import key_file
    from micromouse.hardware.sketch.messages import BAUD
    from micromouse.hardware.sketch.pairing import pair_board

    with closing(Port(port, BAUD)) as line:
        address = pair_board(line, network, password)
    click.echo(f"Race it with --port udp://{address}. The key is in {key_file()}")
