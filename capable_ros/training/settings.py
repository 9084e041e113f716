"""The settings of residual training. The defaults are the CPU schedule of `paper`."""

from typing import ClassVar, Literal

from pydantic import Field

from capable_ros.robot.settings import Settings

MAX_STEPS = 20_000_000


class TrainingSettings(Settings):
    section: ClassVar[str] = "training"

    method: Literal["paper", "global_history", "capable"] = Field(description="What to train.")
    checkpoint: str | None = Field(
        description="For `capable`, the folder with its encoder; null for the shipped one."
    )
    policy: str = Field(description="The frozen base policy, named as in `capable eval`.")
    controller: Literal["joint", "osc"] = Field(description="Ours, or LIBERO's own.")
    tasks: tuple[str, ...] = Field(description="SUITE or SUITE:ID,ID terms; empty for the pool.")
    faults: tuple[str, ...] = Field(min_length=1, description="The faults to train on.")
    screening_episodes: int = Field(
        ge=0,
        le=1000,
        description="Episodes a task and fault to measure headroom where the pool has not; "
        "0 gives every fault the same share.",
    )
    healthy_share: float = Field(ge=0, le=1, description="Of episodes and of replayed steps.")
    replay: Literal["curriculum", "equal"] = Field(
        description="Replay follows the curriculum, or gives every task and fault the same share."
    )
    episodes_per_visit: int = Field(
        ge=1, le=1000, description="Episodes on a task before the next scene is loaded."
    )
    steps: int = Field(ge=1, le=MAX_STEPS, description="Simulated steps, warm-up included.")
    warm_up_steps: int = Field(
        ge=1, le=1_000_000, description="Random-residual steps for normalisation and pre-training."
    )
    pretrain_updates: int = Field(ge=0, description="Encoder updates by prediction alone.")
    pretrain_batch: int = Field(ge=1, le=8192, description="Windows in each of those.")
    pretrain_learning_rate: float = Field(gt=0, le=0.1, description="At its peak.")
    tracking_weight: float = Field(
        ge=0, description="Reward lost per mm that a step differs from the healthy arm's."
    )
    tracking_lever: float = Field(ge=0, le=1, description="Turns a step's angle into a length, m.")
    save_every: float = Field(ge=0, description="Wall-clock time between saves, s.")


class SacSettings(Settings):
    section: ClassVar[str] = "sac"

    batch: int = Field(ge=1, le=8192, description="Steps in an update.")
    updates_per_step: float = Field(gt=0, le=100, description="Updates for each simulated step.")
    actor_every: int = Field(ge=1, le=100, description="Critic updates for each of the actor.")
    critic_warm_up: int = Field(ge=0, description="Critic updates before the actor's first.")
    n_step: int = Field(ge=1, le=32, description="Rewards summed before bootstrapping.")
    discount: float = Field(ge=0, lt=1, description="For each step.")
    target_rate: float = Field(gt=0, le=1, description="Of the target critics, for each update.")
    learning_rate: float = Field(gt=0, le=0.1, description="Of actor, critics and temperature.")
    temperature: float = Field(gt=0, le=100, description="The entropy's weight at the start.")
    target_entropy: float = Field(le=4, description="Of the actor's six outputs together, nats.")
    train_encoder: bool = Field(
        description="The encoder learns along, on a GPU if there is one. "
        "Otherwise it is frozen and the replay stores its latent."
    )
    encoder_learning_rate: float = Field(gt=0, le=0.1, description="Of encoder and decoders.")
    prediction_weight: float = Field(ge=0, description="Of the prediction loss.")
    critic_share: float = Field(
        ge=0, le=1, description="Of the critics' gradient that reaches the encoder."
    )
