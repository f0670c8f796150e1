"""Random platforms, their count by a plain walk along each chain, and dumps of them."""

import random
from dataclasses import dataclass

MEMBERS, ISSUES = range(1, 15), range(1, 9)
AREA = {issue: 1 + issue % 3 for issue in ISSUES}
UNIT = {1: 1, 2: 1, 3: 2}
ISSUE = {10 * issue + k: issue for issue in ISSUES for k in range(1 + issue % 2)}


@dataclass
class Platform:
    weight: dict  # (unit, member): own weight, for those with a vote
    delegations: dict  # (truster, scope, the unit, area or issue): trustee, or None
    grades: dict  # (initiative, member): grade

    def voters(self, issue):
        return {member for initiative, member in self.grades if ISSUE[initiative] == issue}

    def own(self, issue, member):
        return self.weight.get((UNIT[AREA[issue]], member))

    def link(self, issue, member):
        area = AREA[issue]
        for scope, target in (("issue", issue), ("area", area), ("unit", UNIT[area])):
            if (member, scope, target) in self.delegations:
                return scope, self.delegations[member, scope, target]
        return None, None

    def chains(self):
        """(issue, member): the members from the trustee to the direct voter."""
        found = {}
        for issue in ISSUES:
            voters = self.voters(issue)
            for member in set(MEMBERS) - voters:
                path = [member]
                while path[-1] not in voters and self.own(issue, path[-1]) is not None:
                    trustee = self.link(issue, path[-1])[1]
                    if trustee is None or trustee in path:
                        break
                    path.append(trustee)
                if path[-1] in voters:
                    found[issue, member] = path[1:]
        return found

    def weights(self):
        total = {(i, m): self.own(i, m) for i in ISSUES for m in self.voters(i)}
        for (issue, member), chain in self.chains().items():
            total[issue, chain[-1]] += self.own(issue, member)
        return total

    def tally(self):
        weights = self.weights()
        totals = {initiative: {"yes": 0, "no": 0} for initiative in ISSUE}
        for (initiative, member), grade in self.grades.items():
            if grade:
                side = "yes" if grade > 0 else "no"
                totals[initiative][side] += weights[ISSUE[initiative], member]
        return {key: row | {"passed": row["yes"] > row["no"]} for key, row in totals.items()}

    def chain_rows(self):
        """The chains as a History lists them."""
        return {
            (
                i,
                m,
                chain[0],
                chain[-1],
                self.link(i, m)[0].replace("unit", "global"),
                self.own(i, m),
            )
            for (i, m), chain in self.chains().items()
        }

    def tables(self):
        """LiquidFeedback's tables, as rows of dicts."""
        weights = self.weights()
        rule = {"num": 1, "den": 2, "strict": True, "positive": 0, "non_negative": 0}
        return {
            "policy": [{"id": 1} | {f"direct_majority_{key}": rule[key] for key in rule}],
            "area": [{"id": area, "unit_id": unit} for area, unit in UNIT.items()],
            "member": [{"name": "Secret\\tname", "id": m, "active": True} for m in MEMBERS],
            "privilege": [
                {"unit_id": u, "member_id": m, "voting_right": (u, m) in self.weight}
                | {"weight": self.weight.get((u, m), 1)}
                for u in (1, 2)
                for m in MEMBERS
            ],
            "issue": [
                {"id": i, "area_id": AREA[i], "policy_id": 1, "state": "finished_with_winner"}
                | dict.fromkeys(["fully_frozen", "closed"], f"2012-01-0{i} 12:00:00.5+01")
                | {"cleaned": None, "voter_count": sum(w for k, w in weights.items() if k[0] == i)}
                for i in ISSUES
            ],
            "initiative": [
                {"id": key, "issue_id": ISSUE[key], "admitted": True, "positive_votes": row["yes"]}
                | {"negative_votes": row["no"], "direct_majority": row["passed"]}
                for key, row in self.tally().items()
            ],
            "delegation": [
                {"truster_id": truster, "trustee_id": trustee, "scope": scope}
                | dict.fromkeys(["unit_id", "area_id", "issue_id"])
                | {f"{scope}_id": target}
                for (truster, scope, target), trustee in self.delegations.items()
            ],
            "direct_voter": [
                {"issue_id": i, "member_id": m, "weight": weight, "ownweight": self.own(i, m)}
                for (i, m), weight in weights.items()
            ],
            "delegating_voter": [
                {"issue_id": i, "member_id": m, "ownweight": self.own(i, m)}
                | {"scope": self.link(i, m)[0]}
                | {"delegate_member_ids": "{" + ",".join(map(str, chain)) + "}"}
                for (i, m), chain in self.chains().items()
            ],
            "vote": [
                {"initiative_id": initiative, "member_id": member, "grade": grade}
                for (initiative, member), grade in self.grades.items()
            ],
        }


def random_platform(seed, weights=(1,), rights=0.85):
    """Dense enough for cycles, opt-outs, and chains through members without a vote."""
    rng = random.Random(seed)
    weight = {(u, m): rng.choice(weights) for u in (1, 2) for m in MEMBERS if rng.random() < rights}
    delegations = {}
    for scope, targets, share in (
        ("unit", (1, 2), 0.8),
        ("area", UNIT, 0.3),
        ("issue", ISSUES, 0.2),
    ):
        for target in targets:
            for truster in MEMBERS:
                choices = [m for m in MEMBERS if m != truster] + [None] * 4 * (scope != "unit")
                if rng.random() < share:
                    delegations[truster, scope, target] = rng.choice(choices)
    grades = {
        (initiative, member): rng.choice([2, 1, 0, None, -1, -3])
        for initiative, issue in ISSUE.items()
        for member in MEMBERS
        if (UNIT[AREA[issue]], member) in weight and rng.random() < 0.25
    }
    return Platform(weight, delegations, grades)


def write_dump(path, tables):
    def cell(value):
        return "\\N" if value is None else "ft"[value] if isinstance(value, bool) else str(value)

    lines = ["-- PostgreSQL database dump"]
    for name, rows in tables.items():
        lines.append(f"COPY public.{name} ({', '.join(rows[0])}) FROM stdin;")
        lines += ["\t".join(cell(row[key]) for key in rows[0]) for row in rows] + ["\\."]
    path.write_text("\n".join([*lines, "-- PostgreSQL database dump complete\n"]))
    return path
