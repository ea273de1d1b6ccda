"""What all tables share."""

from sqlalchemy import BigInteger, Integer, MetaData

metadata = MetaData()

# SQLite numbers only a column of type INTEGER by itself, which has 64 bits there.
LongKey = BigInteger().with_variant(Integer(), "sqlite")
