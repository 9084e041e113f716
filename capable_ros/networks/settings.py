"""The shape of the paper's networks, and the switches of its ablations."""

from typing import ClassVar, Literal

from pydantic import Field

from capable_ros.robot.settings import Settings


class NetworkSettings(Settings):
    section: ClassVar[str] = "network"

    encoder: str | None = Field(
        pattern=r"^[\w.]+:\w+$",
        description="Your own encoder, as package.module:Class; null for the method's.",
    )
    width: int = Field(ge=8, le=4096, description="Of the actor's and critics' two hidden layers.")
    conditioning: Literal["film", "concatenate", "none"] = Field(
        description="How the latent reaches actor and critics."
    )
    history: bool = Field(description="Whether encoder and observation hold past steps.")
    shared: bool = Field(description="One temporal encoder for all joints, or one each.")
    attention: bool = Field(description="Whether the joints attend to each other.")
    jacobian_query: bool = Field(description="Whether a joint's query holds its Jacobian column.")
