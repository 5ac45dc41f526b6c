from statistics import mean

from persenrich.syntax import ParserSettings, load_parser, read_surface_trees


def test_confident_arcs_are_right_far_more_often(shared_data):
    gold = list(read_surface_trees(shared_data / "treebanks" / "iPerUDT_dev.conllu"))
    found = load_parser(ParserSettings()).parse([tree.forms for tree in gold])
    words = [
        (confidence, head == right)
        for tree, truth in zip(found, gold, strict=True)
        for confidence, head, right in zip(tree.confidence, tree.heads, truth.heads, strict=True)
    ]
    assert mean(is_right for confidence, is_right in words if confidence >= 90) > 0.9
    assert mean(is_right for confidence, is_right in words if confidence < 40) < 0.6
