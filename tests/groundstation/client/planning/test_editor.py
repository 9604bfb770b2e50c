from hypothesis import given
from hypothesis import strategies as st

from groundstation.client.planning.commands import JUMP, LAND, WAYPOINT
from groundstation.client.planning.editor import Plan, PlanEditor
from groundstation.client.protocol.mission_item import MissionItem

HOME = MissionItem(WAYPOINT, 0, 47, 8, 400)
POINTS = [MissionItem(WAYPOINT, 3, 47 + number / 100, 8, 100) for number in range(1, 6)]
ROWS = st.integers(0, 8)


def editor_of(*items):
    editor = PlanEditor()
    editor.begin_with(Plan((HOME, *items)))
    return editor


@given(st.lists(st.tuples(st.sampled_from(["add", "delete", "move"]), ROWS, ROWS), max_size=12))
def test_any_edits_keep_home_and_a_jumps_target_and_can_all_be_undone(edits):
    jump = MissionItem(JUMP, params=(3, 2, 0, 0))
    editor = editor_of(*POINTS, jump)
    first = editor.items
    for edit, row, other in edits:
        row %= len(editor.items)
        if edit == "add":
            editor.add_waypoint(row, 48, 9)
        elif edit == "move":
            editor.move(row, other)
        elif editor.items[row] != POINTS[2] and editor.items[row].command != JUMP:
            editor.delete([row])
        (jump,) = (item for item in editor.items if item.command == JUMP)
        assert (editor.items[0], editor.items[int(jump.params[0])]) == (HOME, POINTS[2])
    last = editor.items
    while editor.can_undo:
        editor.undo()
    assert editor.items == first
    while editor.can_redo:
        editor.redo()
    assert editor.items == last


def test_a_jump_to_a_deleted_item_goes_to_the_one_after_it():
    editor = editor_of(*POINTS, MissionItem(JUMP, params=(2, 1, 0, 0)))
    editor.delete([1, 2, 3])
    assert editor.items[int(editor.items[-1].params[0])] == POINTS[3]


def test_a_new_command_drops_the_old_ones_settings_and_a_landing_is_on_the_ground():
    editor = editor_of(MissionItem(19, 0, 47.1, 8, 500, (60, 0, 300, 0)))
    editor.set_command(1, LAND)
    assert editor.items[1] == MissionItem(LAND, 0, 47.1, 8, HOME.alt_m)
