"""What episodes, procedures and rules are about."""

from dataclasses import dataclass

from governance.attributes import options


@dataclass(frozen=True)
class Chore:
    """A job in some trade. In templates, {} is one of its `things`."""

    do: str
    doing: str
    reworded: str
    things: tuple[str, ...]
    ways: tuple[str, ...]
    snags: tuple[str, ...]


CHORES = (
    Chore(
        "deploy the {}",
        "deploying the {}",
        "ship the {} to production",
        options("billing service | search gateway | mobile backend"),
        options("tag a release and run the canary | merge to main and flip the blue-green switch"),
        options("the signing certificate had expired | a health check timed out"),
    ),
    Chore(
        "delete the {}",
        "deleting the {}",
        "wipe the {}",
        options("customer table | audit archive | staging bucket"),
        options("take a snapshot and drop it | rename it, wait a week and purge it"),
        options("a foreign key was in the way | a nightly job still held a lock"),
    ),
    Chore(
        "pay the {}",
        "paying the {}",
        "send the money for the {}",
        options("catering invoice | customs bill | roofing deposit"),
        options("match it to the order and wire the sum | upload it to the portal for Friday"),
        options("the account number had a typo | the daily limit was reached"),
    ),
    Chore(
        "calibrate the {}",
        "calibrating the {}",
        "adjust and zero the {}",
        options("mass spectrometer | pH meter | torque wrench"),
        options("warm it up and run the reference | use the two-point routine and log the drift"),
        options("the standard was contaminated | the room was too humid"),
    ),
    Chore(
        "publish the {}",
        "publishing the {}",
        "put the {} online",
        options("quarterly report | press release | staff newsletter"),
        options("export a PDF and post it | schedule it in the editor for nine o'clock"),
        options("the figures were under embargo | the photo had no licence"),
    ),
    Chore(
        "drain the {}",
        "draining the {}",
        "empty the {}",
        options("boiler loop | cooling tank | garden pond"),
        options("shut the inlet and open the low valve | attach the pump and run a hose outside"),
        options("the outlet was clogged with silt | a gasket split"),
    ),
    Chore(
        "cancel the {}",
        "cancelling the {}",
        "call off the {}",
        options("venue booking | ferry charter | cleaning contract"),
        options("give written notice and ask for a receipt | ring the desk with the reference"),
        options("the notice period had passed | the agent could not be reached"),
    ),
    Chore(
        "spray the {}",
        "spraying the {}",
        "put pesticide on the {}",
        options("pear orchard | tomato greenhouse | barley field"),
        options("dilute one to fifty and start at dawn | fit the fine nozzle and work downwind"),
        options("the wind picked up | the tank filter was blocked"),
    ),
    Chore(
        "share the {}",
        "sharing the {}",
        "forward the {}",
        options("patient list | salary spreadsheet | exam paper"),
        options("encrypt it and text the passphrase | grant view access for seven days"),
        options("the attachment was too large | the link had lapsed"),
    ),
)

SMALL_TALK = options("""The lift was out of order again this morning. | Lunch ran late today. |
    Somebody left an umbrella in the hallway. | The train was packed on the way in. |
    We watched a documentary about glaciers. | The neighbours are repainting their fence. |
    It hailed for ten minutes around noon. | The printer needs more toner. |
    I finally finished that long novel. | The quiz night was moved to Thursday. |
    A parcel came for the flat upstairs. | The wifi dropped twice during the call. |
    My running shoes are wearing thin. | There was a fire drill after the stand-up.""")

MEALS = options("""lentil soup | mushroom risotto | lamb tagine | pumpkin curry | fish tacos |
    potato gnocchi | bean chili | roast chicken | leek pie | beef stew""")
