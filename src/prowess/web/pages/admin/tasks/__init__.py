"""The organiser's tasks. Each has a class here, and the fields of its form in templates/admin/tasks."""

from prowess.web.pages.admin.tasks import matches, players, settings, tiers
from prowess.web.pages.admin.tasks.base import Task

TASKS: dict[str, type[Task]] = {
    "void": matches.Void,
    "restore": matches.Restore,
    "amend": matches.Amend,
    "ban": players.Ban,
    "unban": players.Unban,
    "suspend": players.Suspend,
    "unsuspend": players.Unsuspend,
    "rename": players.Rename,
    "merge": players.Merge,
    "unmerge": players.Unmerge,
    "erase": players.Erase,
    "season": settings.StartSeason,
    "seed": settings.LoadStartingRatings,
    "settings": settings.Configure,
    "system": settings.SwitchSystem,
    "tiers": tiers.SetTiers,
}
