"""Writes pandas-VERSION.pkl with the installed pandas: two synthetic tables of different layouts, joined."""

from pathlib import Path

import pandas as pd

COMMON = {
    "Total_Resizes": 1,
    "Total_Groups": 2,
    "Total_Stages": 1,
    "Granularity": 10,
    "SDR": 0,
    "ADR": 5,
    "DR": 5,
    "Redistribution_Method": (0, 1),
    "Redistribution_Strategy": (0, 1),
    "Spawn_Method": (0, 1),
    "Spawn_Strategy": (0, 1),
    "Groups": (2, 4),
    "FactorS": (1, 1),
    "Dist": (2, 2),
    "Stage_Types": (0,),
    "Stage_Times": (0.5,),
    "Stage_Bytes": (0,),
    "Iters": (1, 1),
    "Asynch_Iters": (1, 0),
    "T_iter": ((0.5, 1), (0.25,)),
    "T_stages": (((0.5,), (1,)), ((0.25,),)),
    "T_spawn": (2,),
    "T_SR": (0,),
    "T_AR": (None,),
    "T_total": 9,
}
OLDER = {**COMMON, "T_spawn_real": (1.5,)}
NEWER = {
    **COMMON,
    "Spawn_Strategy": (0, "1/2"),
    "T_iter": ((3, 4.5), (0,)),
    "T_stages": (((3,), (4.5,)), (0,)),
    "T_US": (0.125,),
    "T_Malleability": [5.5],
}

if __name__ == "__main__":
    joined = pd.concat([pd.DataFrame([OLDER]), pd.DataFrame([NEWER])])
    joined.to_pickle(Path(__file__).with_name(f"pandas-{pd.__version__}.pkl"))
