"""The named corpora, and a reader for each file format."""

from il_nlg.core import Registry, hookimpl


@hookimpl
def register_components(registry: Registry) -> None:
    registry.add("corpus", "demo", f"{__name__}.demo:Demo")
    registry.add("corpus", "demo-tagging", f"{__name__}.demo_tagging:DemoTagging")
    registry.add("corpus", "sf-hotel", f"{__name__}.named:Hotel")
    registry.add("corpus", "sf-restaurant", f"{__name__}.named:Restaurant")
    registry.add("corpus", "laptop", f"{__name__}.named:Laptop")
    registry.add("corpus", "tv", f"{__name__}.named:Tv")
    registry.add("corpus", "e2e", f"{__name__}.named:E2e")
    registry.add("corpus", "bagel", f"{__name__}.named:Bagel")
    registry.add("corpus", "dstc8-restaurants", f"{__name__}.named:Dstc8Restaurants")
    registry.add("corpus", "dstc8", f"{__name__}.named:Dstc8")
    registry.add("corpus", "ud-ewt", f"{__name__}.named:UdEwt")
    # Later readers are asked first, so the most general one leads.
    registry.add("reader", "table", f"{__name__}.table:TableReader")
    registry.add("reader", "rnnlg", f"{__name__}.rnnlg:RnnlgReader")
    registry.add("reader", "bagel", f"{__name__}.bagel:BagelReader")
    registry.add("reader", "conllu", f"{__name__}.treebanks:ConlluReader")
    registry.add("reader", "webnlg", f"{__name__}.triples:WebnlgReader")
    registry.add("reader", "dart", f"{__name__}.triples:DartReader")
    registry.add("reader", "convlab", f"{__name__}.dialogues:ConvlabReader")
    registry.add("reader", "sgd", f"{__name__}.dialogues:SgdReader")
    registry.add("reader", "multiwoz", f"{__name__}.dialogues:MultiwozReader")
