# A strip of cloth is twisted three turns, while its ends come closer.
version: 1
duration: 3
gravity: [0, -1, 0]
bodies:
  - name: strip
    sheet: {size: [0.8, 0.2], cells: [64, 16]}
    translate: [-0.4, 0, -0.1]
    material: cotton
    pins:
      - name: left
        select: {box: [[-1, -1, -1], [-0.399, 1, 1]]}
        motion: [{time: 0}, {time: 3, rotate: [-540, 0, 0], translate: [0.04, 0, 0]}]
      - name: right
        select: {box: [[0.399, -1, -1], [1, 1, 1]]}
        motion: [{time: 0}, {time: 3, rotate: [540, 0, 0], translate: [-0.04, 0, 0]}]
