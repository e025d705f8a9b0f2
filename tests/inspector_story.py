"""An invented person's memory, with something for each view of the inspector to show."""


def tell(memory):
    moved = memory.observe(
        "We finally moved to Graz last week, and I start at Alpenlicht in September.",
        speaker="Noor",
        at="2024-06-08",
    )
    memory.remember("Noor", "livesIn", "Leeds", since="2018-09")
    memory.remember("Noor", "livesIn", "Porto", since="2021-03")
    memory.remember("Noor", "livesIn", "Graz", since="2024-06", evidence=[moved])
    memory.remember("Noor", "livesIn", "Vienna", since="2025-04", source="web")
    memory.remember("Noor", "worksAt", "Tidewater Labs", since="2019-01", until="2024-08")
    memory.remember("Noor", "worksAt", "Alpenlicht", since="2024-09", evidence=[moved])
    memory.remember("Noor", "diet", "vegetarian", since="2020-02")
    memory.retract(memory.remember("Noor", "diet", "vegan", since="2023-05").fact)
    memory.remember("Noor", "worksOn", "Heron", since="2025-02", source="agent")
    memory.remember("Graz", "locatedIn", "Austria", since="2018")
    memory.remember("Alpenlicht", "industry", "solar power", since="2018")
    memory.remember("Heron", "writtenIn", "Rust", since="2025-02")
    memory.remember("Heron", "dependsOn", "PostgreSQL", since="2025-02")
    memory.remember("Idris", "reportsTo", "Noor", since="2025-01")
    memory.remember("Idris", "livesIn", "Linz", since="2025-03", source="web")
