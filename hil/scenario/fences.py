"""A flight's fence: from its scenario, or from the plan that holds its mission."""

from groundstation.client.files.missions import read_contents
from groundstation.client.protocol.fence import Fence, Shape
from groundstation.errors import InputError
from hil.scenario.plan import AircraftPlan


def fence_of(plan: AircraftPlan) -> Fence:
    part = plan.part
    if part.fence_shapes:
        shapes = []
        for index, table in enumerate(part.fence_shapes):
            points = tuple(plan.runway.place(*point) for point in table.points_m)
            try:
                shapes.append(Shape(points, table.keep == "inside", table.radius_m))
            except InputError as error:
                raise plan.error(["fence_shapes", index], str(error)) from None
        return Fence(tuple(shapes))
    if part.fence is not None:
        try:
            contents = read_contents(plan.folder / part.fence)
        except InputError as error:
            raise plan.error(["fence"], str(error)) from None
        if not contents.fence:
            raise plan.error(["fence"], f"{part.fence} holds no fence, but {contents.summary()}")
        return contents.fence
    path = plan.mission_file
    return (path and read_contents(path, lambda _: None).fence) or Fence()
