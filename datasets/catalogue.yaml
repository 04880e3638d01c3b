# The datasets that an experiment can name. docs/datasets.md explains the keys.
- name: iris
  about: Fisher's irises, as scikit-learn ships them
  credit: R. A. Fisher (1936); UCI Machine Learning Repository, CC BY 4.0
  embedded: true
  rows: 150
  dims: 4

- name: digits
  about: Optical recognition of handwritten digits, the test set, as scikit-learn ships it
  credit: E. Alpaydin and C. Kaynak (1998); UCI Machine Learning Repository, CC BY 4.0
  embedded: true
  rows: 1797
  dims: 64

- name: breast-cancer
  about: Breast Cancer Wisconsin (Diagnostic), as scikit-learn ships it
  credit: W. Wolberg, W. Street and O. Mangasarian (1995); UCI Machine Learning Repository, CC BY 4.0
  embedded: true
  rows: 569
  dims: 30

- name: circles
  about: Two concentric circles of radius 1 and 0.5, with Gaussian noise of sd 0.05
  generator: circles
  rows: 150
  dims: 2

- name: blobs
  about: 64 centres uniform in the unit cube, with Gaussian noise of sd 0.1
  generator: blobs
  rows: 10000
  dims: 16

- name: uniform
  about: Uniform noise in the unit cube
  generator: uniform
  rows: 10000
  dims: 16

- name: corpus
  about: Blobs in the shape of a private corpus of theses, projected to 200 columns
  generator: blobs
  rows: 84283
  dims: 200

- name: curved
  about: A curved surface of five dimensions, with Gaussian noise of sd 0.05
  generator: curved
  rows: 1000000
  dims: 32

- name: embeddings
  about: Unit vectors around 2000 centres, in columns of falling spread
  generator: embeddings
  rows: 400000
  dims: 768

- name: abstracts
  about: Ten ones a row, from 3000 topics over columns of Zipf's popularity, sparse
  generator: abstracts
  rows: 1000000
  dims: 30766

- name: tweets
  about: Counts of tweets by user and place around New York, sparse
  credit: D. Kotzias, M. Lichman and P. Smyth; UCI Machine Learning Repository
  generator: counts
  rows: 30320
  dims: 11260
  files: [tw_ny/train.csv, tw_ny/validation.csv, tw_ny/test.csv]
  format: triplets
  page: https://archive.ics.uci.edu/ml/datasets/Repeat+Consumption+Matrices
  # A mirror with no licence file, so the data is fetched and never embedded.
  url:
    - https://raw.githubusercontent.com/ignaciorlando/duia-ml-datasets/496e6247873d8e6bc555f9946238ce6f58f2b0cd/RepeatConsumptionDataset/tw_ny/train.csv
    - https://raw.githubusercontent.com/ignaciorlando/duia-ml-datasets/496e6247873d8e6bc555f9946238ce6f58f2b0cd/RepeatConsumptionDataset/tw_ny/validation.csv
    - https://raw.githubusercontent.com/ignaciorlando/duia-ml-datasets/496e6247873d8e6bc555f9946238ce6f58f2b0cd/RepeatConsumptionDataset/tw_ny/test.csv
  sha256:
    - 2c1bcd0d4d9e2f5991b5e102628cd2f70c72024e3c055bdf53822980d0ef9cbd
    - 2d67e26af02c64245b1aee36f8b1e5558777e0b32e4a1c4c8271a1ee6ef2d068
    - 2859b23e21fbb00ad7953767df60bbc7a4f92c97599f185684e93661ba503321

- name: tweets-subset
  about: A public subset of the tweets counts, sparse
  credit: D. Kotzias, M. Lichman and P. Smyth
  generator: counts
  rows: 14390
  dims: 10319
  files: [tweets-subset/train.csv, tweets-subset/validation.csv, tweets-subset/test.csv]
  format: triplets

- name: bank
  about: Bank Marketing, the ten numeric columns
  credit: S. Moro, P. Cortez and P. Rita (2014); UCI Machine Learning Repository, CC BY 4.0
  embedded: true
  # For more rows than the real data has.
  generator: bank
  columns: [age, duration, campaign, pdays, previous, emp.var.rate, cons.price.idx, cons.conf.idx,
            euribor3m, nr.employed]
  rows: 41188
  dims: 10
  files: bank-additional-full.csv
  url: https://archive.ics.uci.edu/static/public/222/bank+marketing.zip
  unzip: [bank-additional.zip, "*/bank-additional-full.csv"]
  sha256: 74adfc578bf77a7ff4bb1ba4a9f8709d9e3c6907342959c2c8416847e0afb4d8

- name: creditcard
  about: Credit card transactions, mostly principal components
  credit: Machine Learning Group, Université Libre de Bruxelles
  generator: heavy-tails
  rows: 284807
  dims: 31
  files: creditcard.csv
  page: https://www.kaggle.com/datasets/mlg-ulb/creditcardfraud
  sha256: 76274b691b16a6c49d3f159c883398e03ccd6d1ee12d9d8ee38f4b4b98551a89

- name: tax
  about: US individual income tax statistics by ZIP code for 2012, the numeric columns
  credit: US Internal Revenue Service
  generator: amounts
  rows: 166904
  dims: 76
  files: 12zpallagi.csv
  page: https://www.irs.gov/pub/irs-soi/12zpallagi.csv

- name: solar
  about: Hourly solar capacity factors in Europe, a column for each region
  credit: The EMHIRES dataset
  generator: daylight
  rows: 262968
  dims: 260
  files: solar.csv
  page: https://www.kaggle.com/datasets/sohier/30-years-of-european-solar-generation

- name: fashion
  about: Fashion-MNIST's training images, over 255, as in Debian's dataset-fashion-mnist
  credit: H. Xiao, K. Rasul and R. Vollgraf (2017); Zalando SE, MIT licence
  generator: curved
  rows: 60000
  dims: 784
  files: fashion-mnist/train-images-idx3-ubyte
  format: idx
  divisor: 255
  page: https://github.com/zalandoresearch/fashion-mnist
  url: https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/train-images-idx3-ubyte.gz
  sha256: c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888

- name: patches
  about: Every 8x8 colour patch of scikit-learn's two sample photographs, over 255
  credit: danielbuechele and vultilion on Flickr, CC BY 2.0
  generator: curved
  rows: 531720
  dims: 192
  files: patches.npy
  divisor: 255
  script: datasets/patches.py
  sha256: c0b3de7b16e2fd6c4685c004ef2998237849a727dd8b696a377ff0339ff7d046
