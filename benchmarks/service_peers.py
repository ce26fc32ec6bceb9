"""What the service is measured against: an endpoint that only validates, and a plain ORM version.

python -m benchmarks.service_peers PORT [DATABASE_URL]
"""

import sys

import sqlalchemy as sa
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

import prowess


class Report(BaseModel):
    id: str
    sides: list[list[str]]
    ranks: list[float]


class Base(DeclarativeBase):
    pass


class Player(Base):
    __tablename__ = "orm_players"
    name: Mapped[str] = mapped_column(primary_key=True)
    rating: Mapped[float] = mapped_column(index=True)
    state: Mapped[dict | None] = mapped_column(sa.JSON)


class Game(Base):
    __tablename__ = "orm_games"
    id: Mapped[str] = mapped_column(primary_key=True)
    winner: Mapped[str] = mapped_column(index=True)
    loser: Mapped[str] = mapped_column(index=True)
    winner_after: Mapped[float]
    loser_after: Mapped[float]


def engine_for(url):
    engine = sa.create_engine(url, pool_size=40)
    if engine.name == "sqlite":
        pragmas = "PRAGMA busy_timeout = 60000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL"
        sa.event.listen(engine, "connect", lambda connection, _: connection.executescript(pragmas))
    return engine


def fill(url, matches, players):
    """Stores as many rows as the ladder has."""
    engine = engine_for(url)
    Base.metadata.create_all(engine)
    count = "WITH RECURSIVE t(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM t WHERE n + 1 < {}) INSERT INTO "
    names = f"'p' || (n % {players}), 'p' || ((n + 1) % {players})"
    with engine.begin() as connection:
        connection.execute(sa.text(count.format(players) + "orm_players SELECT 'p' || n, 1500, NULL FROM t"))
        connection.execute(sa.text(count.format(matches) + f"orm_games SELECT 'm' || n, {names}, 0, 0 FROM t"))
    engine.dispose()


def application(url=None):
    app, system, engine = FastAPI(), prowess.system(), url and engine_for(url)

    @app.post("/bare", status_code=201)
    async def bare(report: Report) -> dict[str, str]:
        return {"id": report.id}

    @app.post("/orm", status_code=201)
    def orm(report: Report) -> dict[str, float]:
        with Session(engine) as session, session.begin():
            if session.get(Game, report.id):
                return {}
            winner, loser = players = [session.get(Player, side[0]) for side in report.sides]
            before = [prowess.Rating.from_dict(p.state) if p.state else system.rating() for p in players]
            for player, rating in zip(players, system.duel(*before, score=1), strict=True):
                player.rating, player.state = rating.value, rating.to_dict()
            after = {"winner_after": winner.rating, "loser_after": loser.rating}
            session.add(Game(id=report.id, winner=winner.name, loser=loser.name, **after))
            return after

    return app


if __name__ == "__main__":
    uvicorn.run(application(*sys.argv[2:]), port=int(sys.argv[1]), log_level="warning", access_log=False)
