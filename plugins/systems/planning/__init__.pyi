from .planner import STOP as STOP
from .planner import Planning as Planning
from .trees import Edge as Edge
from .trees import Tree as Tree
